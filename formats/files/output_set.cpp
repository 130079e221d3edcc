#include "kiln/formats/files/output_set.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <mutex>
#include <random>
#include <set>
#include <shared_mutex>

#include "kiln/core/error.hpp"
#include "kiln/formats/os/descriptor.hpp"
#include "kiln/formats/os/process.hpp"

namespace kiln {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(const std::string& cause) {
  fail(ErrorKind::io, "cannot be written: {}", cause);
}

void check(const std::error_code& error) {
  if (error) cannot_write(error.message());
}

class FileSink final : public ByteSink {
 public:
  explicit FileSink(const Path& path) : file_(std::fopen(path.c_str(), "wbxe"), std::fclose) {
    if (!file_) cannot_write(describe_errno(errno));
    std::setvbuf(file_.get(), buffer_.data(), _IOFBF, buffer_.size());
  }

  ContentHash hash() const { return hasher_.hash(); }

  /// A full disk may show only now, when the last bytes are flushed.
  void close() {
    if (std::fclose(file_.release()) != 0) cannot_write(describe_errno(errno));
  }

 private:
  void append(ByteView bytes) override {
    hasher_.add(bytes);
    if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) != 1) {
      cannot_write(describe_errno(errno));
    }
  }

  /// So that a small file takes one write. It must outlive the stream.
  std::array<char, 1 << 16> buffer_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_;
  Hasher hasher_;
};

std::string temporary_prefix(int process) { return fmt::format(".kiln-{}-", process); }

/// A hidden name in `folder` that no other thread, process or machine picks.
Path temporary_in(const Path& folder) {
  static const unsigned salt = std::random_device()();
  static std::atomic<uint64_t> count = 0;
  return folder / fmt::format("{}{:08x}-{}.tmp", temporary_prefix(process_id()), salt, count++);
}

/// The deepest folder above `file` that exists. A rename from there stays on one file system.
Path existing_folder_above(const Path& file) {
  std::error_code ignored;
  Path folder = file.parent_path();
  while (folder.has_relative_path() && !fs::exists(folder, ignored)) folder = folder.parent_path();
  return folder;
}

Path target_of(const Path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (fs::is_directory(status)) cannot_write("a folder has that name");
  if (fs::is_other(status)) cannot_write("it is a pipe or device, not a file");
  if (!fs::is_symlink(path, error)) return path;
  Path target = real_path(path);
  if (fs::is_symlink(target, error)) cannot_write("it is a link that leads round in a circle");
  return target;
}

/// Renames files into place, and undoes it all unless told to `keep` them.
class Replacements {
 public:
  Replacements() = default;
  Replacements(const Replacements&) = delete;
  Replacements& operator=(const Replacements&) = delete;

  ~Replacements() {
    std::error_code ignored;
    for (const auto& [target, backup] : done_) {
      if (backup.empty()) {
        if (!kept_) fs::remove(target, ignored);
        continue;
      }
      if (!kept_) fs::rename(backup, target, ignored);
      fs::remove(backup, ignored);
    }
  }

  /// False, with nothing done, if the two lie on different file systems.
  bool replace(const Path& temporary, const Path& target, bool needs_backup) {
    std::error_code error;
    Path backup;
    if (needs_backup && fs::is_regular_file(target, error)) {
      // A second link keeps the old file without its name ever being empty. FAT has no links.
      backup = temporary_in(temporary.parent_path());
      fs::create_hard_link(target, backup, error);
      if (error) fs::rename(target, backup, error);
      if (error == std::errc::cross_device_link) return false;
      check(error);
      done_.push_back({target, backup});
    }
    fs::rename(temporary, target, error);
    if (error == std::errc::no_such_file_or_directory && target.has_parent_path()) {
      fs::create_directories(target.parent_path(), error);
      check(error);
      fs::rename(temporary, target, error);
    }
    if (error == std::errc::cross_device_link) return false;
    check(error);
    if (needs_backup && backup.empty()) done_.push_back({target, {}});
    return true;
  }

  void keep() { kept_ = true; }

 private:
  struct Done {
    Path target;
    Path backup;  ///< Empty if the target is new.
  };
  std::vector<Done> done_;
  bool kept_ = false;
};

void move_beside_target(OutputSet::Staged& file) {
  const Path staged = std::exchange(file.temporary, temporary_in(file.target.parent_path()));
  std::error_code error;
  std::error_code ignored;
  fs::copy_file(staged, file.temporary, error);
  fs::remove(staged, ignored);
  check(error);
}

/// Every set that exists.
struct Registry {
  std::shared_mutex disk;  ///< Shared while temporaries are made or renamed.
  std::mutex lists;        ///< Guards `sets`, and the list in each of them.
  std::set<OutputSet*> sets;
};

Registry& registry() {
  static Registry& instance = *new Registry;  // Never destroyed: a signal may come during exit.
  return instance;
}

}  // namespace

bool OutputSet::Staged::is_in_place() const {
  std::error_code error;
  return fs::file_size(target, error) == size && hash_of_file(target) == hash;
}

OutputSet::OutputSet(Path staging) : staging_(std::move(staging)) {
  const std::lock_guard lock(registry().lists);
  registry().sets.insert(this);
}

OutputSet::~OutputSet() {
  std::error_code ignored;
  for (const Staged& file : staged_) {
    if (!file.temporary.empty()) fs::remove(file.temporary, ignored);
  }
  const std::lock_guard lock(registry().lists);
  registry().sets.erase(this);
}

void OutputSet::abandon_all() {
  registry().disk.lock();
  registry().lists.lock();
  std::error_code ignored;
  for (const OutputSet* set : registry().sets) {
    for (const Staged& file : set->staged_) fs::remove(file.temporary, ignored);
  }
}

void OutputSet::write(const Path& path, const std::function<void(ByteSink&)>& encode) {
  concerning(path.string(), [&] {
    const Path target = target_of(path);
    const Path temporary =
        temporary_in(staging_.empty() ? existing_folder_above(target) : staging_);
    std::unique_lock listing(registry().lists);
    const size_t index = staged_.size();
    staged_.push_back({path, target, temporary});
    listing.unlock();

    std::shared_lock making(registry().disk);
    FileSink sink(temporary);
    making.unlock();
    encode(sink);
    sink.close();

    listing.lock();
    staged_[index].hash = sink.hash();
    staged_[index].size = sink.size();
  });
}

void OutputSet::write(const Path& path, ByteView bytes) {
  write(path, [&](ByteSink& sink) { sink.write(bytes); });
}

void OutputSet::commit() {
  const std::shared_lock renaming(registry().disk);
  Replacements replacements;
  for (Staged& file : staged_) {
    if (file.is_in_place()) continue;
    const bool needs_backup = &file != &staged_.back();  // Nothing can fail after the last.
    concerning(file.path.string(), [&] {
      if (replacements.replace(file.temporary, file.target, needs_backup)) return;
      move_beside_target(file);
      if (!replacements.replace(file.temporary, file.target, needs_backup)) {
        cannot_write(describe_errno(EXDEV));
      }
    });
    file.temporary.clear();
  }
  replacements.keep();
}

void OutputSet::clean_up_after(int process, const Path& path) {
  std::error_code ignored;
  const std::string prefix = temporary_prefix(process);
  // The folder that a temporary went to may have got deeper ones since.
  for (Path above = fs::absolute(path, ignored); above.has_relative_path();
       above = above.parent_path()) {
    for (fs::directory_iterator at(above, ignored), end; at != end; at.increment(ignored)) {
      if (at->path().filename().native().starts_with(prefix)) fs::remove(at->path(), ignored);
    }
  }
}

std::optional<ContentHash> hash_of_file(const Path& path) {
  const Descriptor file(path);
  Hasher hasher;
  const bool is_read =
      file && file.pass_on(file.size(), [&](ByteView piece) { hasher.add(piece); });
  return is_read ? std::optional(hasher.hash()) : std::nullopt;
}

void write_file(const Path& path, ByteView bytes) {
  OutputSet outputs;
  outputs.write(path, bytes);
  outputs.commit();
}

}  // namespace kiln
