#include "kiln/pipelines/engine/store/ledger.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "kiln/pipelines/engine/plan/request.hpp"
#include "kiln/pipelines/engine/store/wire.hpp"

namespace kiln {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extension = ".records-1";

/// By their ids. One that is only an id takes back those before it.
std::unordered_map<std::string, ByteView> latest_records(ByteReader& reader) {
  std::unordered_map<std::string, ByteView> records;
  while (const std::optional<ByteView> record = wire::unseal(reader)) {
    const auto id = wire::decode<std::string>(*record);
    if (record->size() == sizeof(uint32_t) + id.size()) {
      records.erase(id);
    } else {
      records[id] = *record;
    }
  }
  return records;
}

/// Whether `path` still names the open file.
bool is_current(const Descriptor& file, const Path& path) {
  struct stat opened{};
  struct stat named{};
  return file && fstat(file.number(), &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

/// False only if another process stands in the way, since some file systems have no locks.
bool try_to_lock(const Descriptor& file, int kind) {
  return flock(file.number(), kind | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

}  // namespace

std::string short_hash(std::string_view text) {
  return hex_of(hash_content(bytes_of(text))).substr(0, 16);
}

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
  const std::string name = plan.is_whole_project ? short_hash(plan.name) : "commands";
  path_ = own_folder(plan.folder) / (name + std::string(extension));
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
  Descriptor(own_folder(plan.folder) / ".gitignore", O_WRONLY | O_CREAT | O_EXCL)
      .write(bytes_of(std::string_view("*\n")));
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
  lseek(file_.number(), 0, SEEK_SET);
  bytes_ = file_.read_rest();
  ByteReader reader(bytes_, "the records");
  records_ = latest_records(reader);
  whole_bytes_ = reader.position();
}

std::vector<std::string> Ledger::written_by_others() const {
  std::vector<std::string> names;
  for (const FileSource::Entry& entry : disk().list(path_.parent_path())) {
    if (!entry.name.ends_with(extension) || entry.name == path_.filename()) continue;
    const Bytes bytes = Descriptor(path_.parent_path() / entry.name, O_RDONLY).read_rest();
    ByteReader reader(bytes, "the records");
    for (const auto& [id, record] : latest_records(reader)) {
      std::ranges::copy(wire::decode<Record>(record).written, std::back_inserter(names));
    }
  }
  return names;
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
  if (file_.size() > 0) return compact();
  fs::remove(path_, ignored);
  if (disk().list(path_.parent_path()).size() == 1)
    fs::remove(path_.parent_path() / ".gitignore", ignored);
  for (const Path& folder : made_folders_) fs::remove(folder, ignored);
}

void Ledger::compact() {
  if (bytes_.empty()) return;  // All that it holds is from this run.
  if (has_grown_) load();
  size_t needed = 0;
  for (const auto& [id, record] : records_) needed += record.size();
  if (whole_bytes_ == bytes_.size() && needed * 3 / 2 >= bytes_.size()) return;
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
