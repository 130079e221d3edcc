#include "kiln/formats/files/output_set.hpp"

#include <unistd.h>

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

namespace kiln {
namespace {

namespace fs = std::filesystem;

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

File open_file(const Path& path, const char* mode) {
  return {std::fopen(path.c_str(), mode), std::fclose};
}

[[noreturn]] void cannot_write(const std::string& cause) {
  fail(ErrorKind::io, "cannot be written: {}", cause);
}

void check(const std::error_code& error) {
  if (error) cannot_write(error.message());
}

class FileSink final : public ByteSink {
 public:
  explicit FileSink(const Path& path) : file_(open_file(path, "wbxe")) {
    if (!file_) cannot_write(describe_errno(errno));
  }

  /// A full disk may show only now, when the last bytes are flushed.
  void close() {
    if (std::fclose(file_.release()) != 0) cannot_write(describe_errno(errno));
  }

 private:
  void append(ByteView bytes) override {
    if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) != 1) {
      cannot_write(describe_errno(errno));
    }
  }

  File file_;
};

/// A hidden name in `folder` that no other thread, process or machine picks.
Path temporary_in(const Path& folder) {
  static const unsigned salt = std::random_device()();
  static std::atomic<uint64_t> count = 0;
  return folder / fmt::format(".kiln-{}-{:08x}-{}.tmp", getpid(), salt, count++);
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
  if (!fs::is_regular_file(status) || !fs::is_symlink(path, error)) return path;
  Path target = fs::canonical(path, error);
  check(error);
  return target;
}

bool same_bytes(const Path& a, const Path& b) {
  std::error_code error;
  if (fs::file_size(a, error) != fs::file_size(b, error)) return false;
  const std::array files{open_file(a, "rbe"), open_file(b, "rbe")};
  if (!files[0] || !files[1]) return false;
  std::array chunks{Bytes(1 << 16), Bytes(1 << 16)};
  while (!chunks[0].empty()) {
    for (size_t i = 0; i < 2; ++i) {
      if (chunks[i].empty()) return false;
      chunks[i].resize(std::fread(chunks[i].data(), 1, chunks[i].size(), files[i].get()));
    }
    if (chunks[0] != chunks[1]) return false;
  }
  return true;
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

  void replace(const Path& temporary, const Path& target) {
    std::error_code error;
    if (target.has_parent_path()) fs::create_directories(target.parent_path(), error);
    check(error);
    Path backup;
    if (fs::is_regular_file(target, error)) {
      // A second link keeps the old file without its name ever being empty. FAT has no links.
      backup = temporary_in(target.parent_path());
      fs::create_hard_link(target, backup, error);
      if (error) fs::rename(target, backup, error);
      check(error);
      done_.push_back({target, backup});
    }
    fs::rename(temporary, target, error);
    check(error);
    if (backup.empty()) done_.push_back({target, {}});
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

OutputSet::OutputSet() {
  const std::lock_guard lock(registry().lists);
  registry().sets.insert(this);
}

OutputSet::~OutputSet() {
  std::error_code ignored;
  for (const Staged& file : staged_) fs::remove(file.temporary, ignored);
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
    const Path temporary = temporary_in(existing_folder_above(target));
    {
      const std::lock_guard lock(registry().lists);
      staged_.push_back({path, target, temporary});
    }
    std::shared_lock making(registry().disk);
    FileSink sink(temporary);
    making.unlock();
    encode(sink);
    sink.close();
  });
}

void OutputSet::write(const Path& path, ByteView bytes) {
  write(path, [&](ByteSink& sink) { sink.write(bytes); });
}

std::vector<Path> OutputSet::paths() const {
  std::vector<Path> paths;
  paths.reserve(staged_.size());
  for (const Staged& file : staged_) paths.push_back(file.path);
  return paths;
}

void OutputSet::commit() {
  const std::shared_lock renaming(registry().disk);
  Replacements replacements;
  for (const Staged& file : staged_) {
    if (same_bytes(file.temporary, file.target)) continue;
    concerning(file.path.string(), [&] { replacements.replace(file.temporary, file.target); });
  }
  replacements.keep();
}

}  // namespace kiln
