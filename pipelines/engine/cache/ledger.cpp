#include "kiln/pipelines/engine/cache/ledger.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "kiln/pipelines/engine/request.hpp"
#include "kiln/pipelines/engine/wire.hpp"

namespace kiln {
namespace {

namespace fs = std::filesystem;

/// Whether `path` still names the open file.
bool is_current(const Descriptor& file, const Path& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(file.number(), &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

/// False only if another process stands in the way, since some file systems have no locks.
bool try_to_lock(const Descriptor& file, int kind) {
  return flock(file.number(), kind | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

}  // namespace

std::string name_in(const Path& folder, const Path& path) {
  const std::string& text = path.native();
  std::string prefix = folder.native() == "." ? "" : folder.native();
  if (!prefix.empty() && !prefix.ends_with('/')) prefix += '/';
  const bool is_inside = text.starts_with(prefix) && (!prefix.empty() || path.is_relative());
  return is_inside ? text.substr(prefix.size()) : fs::absolute(path).native();
}

std::vector<std::string> ids_of(std::span<const Job> jobs, const Path& folder) {
  std::vector<std::string> ids;
  std::unordered_map<std::string, int> uses;
  for (const Job& job : jobs) {
    ids.push_back(fmt::format("{} {}", job.recipe->name,
                              job.output.empty() ? job.name : name_in(folder, job.output)));
    ++uses[ids.back()];
  }
  // Jobs may share an `output` that only lends its name.
  for (size_t i = 0; i < jobs.size(); ++i) {
    const auto writes = uses[ids[i]] > 1 ? planned_writes(jobs[i]) : std::vector<Path>();
    if (!writes.empty()) ids[i] += ' ' + name_in(folder, writes.front());
  }
  return ids;
}

Ledger::Ledger(const Plan& plan, bool may_write, const std::function<void()>& on_wait)
    : may_write_(may_write) {
  const std::string name =
      plan.is_whole_project ? hex_of(hash_content(bytes_of(plan.name))).substr(0, 16) : "commands";
  path_ = own_folder(plan.folder) / (name + ".records-1");
  if (!may_write) {
    file_ = Descriptor(path_, O_RDONLY);
    load();
    return;
  }
  std::error_code error;
  for (Path at = path_.parent_path(); at.has_relative_path() && !fs::exists(at, error);
       at = at.parent_path()) {
    made_folders_.push_back(at);
  }
  lock(plan.is_whole_project, on_wait);
  load();
  // What is appended after damage could not be read.
  if (whole_bytes_ < bytes_.size() && plan.is_whole_project) {
    fs::resize_file(path_, whole_bytes_, error);
  }
  staging_ = own_folder(plan.folder) / (name + ".staging");
  fs::create_directory(staging_, error);
  if (error) fail(ErrorKind::io, "{}: cannot be made: {}", staging_.string(), error.message());
}

void Ledger::lock(bool alone, const std::function<void()>& on_wait) {
  const int kind = alone ? LOCK_EX : LOCK_SH;
  // The run before may replace or remove the file, and its folders, as its last deed.
  for (int failures = 0; !is_current(file_, path_);) {
    std::error_code error;
    fs::create_directories(path_.parent_path(), error);
    file_ = Descriptor(path_, O_RDWR | O_CREAT | O_APPEND);
    if (!file_ && ++failures == 3) {
      fail(ErrorKind::io, "{}: cannot be written: {}", path_.parent_path().string(),
           error ? error.message() : describe_errno(errno));
    }
    if (!file_ || try_to_lock(file_, kind)) continue;
    if (alone) on_wait();
    flock(file_.number(), kind);
  }
}

void Ledger::load() {
  records_.clear();
  lseek(file_.number(), 0, SEEK_SET);
  bytes_ = file_.read_rest();
  ByteReader reader(bytes_, "the records");
  while (const std::optional<ByteView> record = wire::unseal(reader)) {
    const auto id = wire::decode<std::string>(*record);
    const bool is_only_id = record->size() == sizeof(uint32_t) + id.size();
    if (is_only_id) {
      records_.erase(id);
    } else {
      records_[id] = *record;
    }
  }
  whole_bytes_ = reader.position();
}

std::optional<Record> Ledger::find(const std::string& id) const {
  const auto found = records_.find(id);
  return found == records_.end() ? std::nullopt
                                 : std::optional(wire::decode<Record>(found->second));
}

std::vector<std::string> Ledger::ids() const {
  std::vector<std::string> ids;
  ids.reserve(records_.size());
  for (const auto& [id, record] : records_) ids.push_back(id);
  return ids;
}

void Ledger::add(ByteView record) {
  // A record that is lost, as on a full disk, costs only a look-up in the next run.
  if (may_write_) file_.write(wire::seal(record));
  has_grown_ = true;
}

void Ledger::forget(const std::string& id) { add(wire::encode(id)); }

void Ledger::close() {
  if (has_grown_) wait_for_next_tick();
  // The last of those that run together tidies up.
  if (!try_to_lock(file_, LOCK_EX) || !is_current(file_, path_)) return;
  std::error_code ignored;
  fs::remove_all(staging_, ignored);
  const bool was_empty = bytes_.empty();
  if (has_grown_ && !was_empty) load();
  if (file_.size() == 0) {
    fs::remove(path_, ignored);
    for (const Path& folder : made_folders_) fs::remove(folder, ignored);
    return;
  }
  if (was_empty) write_file(path_.parent_path() / ".gitignore", bytes_of(std::string_view("*\n")));

  size_t needed = 0;
  for (const auto& [id, record] : records_) needed += record.size();
  if (was_empty || (whole_bytes_ == bytes_.size() && needed * 3 / 2 >= bytes_.size())) return;
  OutputSet outputs;
  outputs.write(path_, [&](ByteSink& sink) {
    for (const auto& [id, record] : records_) sink.write(wire::seal(record));
  });
  outputs.commit();
}

Ledger::~Ledger() {
  try {
    if (may_write_) close();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the file serves as it is.
  }
}

}  // namespace kiln
