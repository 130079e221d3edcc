#include "kiln/pipelines/engine/store/build_log.hpp"

#include <cerrno>

#include "kiln/formats/bytes/wire.hpp"

namespace kiln {
namespace {

namespace fs = std::filesystem;
using Lock = Descriptor::Lock;
using Open = Descriptor::Open;

constexpr std::string_view extension = ".records-2";
constexpr std::string_view old_extension = ".records-1";
constexpr std::string_view journal_name = "journal";

Bytes read_all(const Path& path) { return Descriptor(path).read_rest(); }

}  // namespace

std::string short_hash(std::string_view text) {
  return hex_of(hash_content(bytes_of(text))).substr(0, 16);
}

Path own_prefix(const Project& project) {
  return own_folder(project.folder) / (project.is_whole ? short_hash(project.name) : "commands");
}

std::string name_in(const Path& folder, const Path& path) {
  const std::string& text = path.native();
  std::string prefix = folder.native() == "." ? "" : folder.native();
  if (!prefix.empty() && !prefix.ends_with('/')) prefix += '/';
  const bool is_inside = text.starts_with(prefix) && (!prefix.empty() || path.is_relative());
  return is_inside ? text.substr(prefix.size()) : fs::absolute(path).native();
}

std::string way_to(const Path& path, const Path& folder, const FileSource& source) {
  return source.real(path).lexically_relative(source.real(folder));
}

BuildLog::BuildLog(const Project& project, bool may_write, const std::function<void()>& on_wait)
    : project_(project), path_(own_prefix(project) += extension) {
  std::error_code error;
  if (may_write) {
    for (Path at = path_.parent_path(); at.has_relative_path() && !fs::exists(at, error);
         at = at.parent_path()) {
      made_folders_.push_back(at);
    }
    lock(project.is_whole, on_wait);
  }
  was_empty_ = file_.size() == 0;
  const size_t whole_bytes = entries_.load(read_all(path_));
  // What is appended after damage could not be read.
  if (may_write && project.is_whole && whole_bytes < file_.size()) {
    fs::resize_file(path_, whole_bytes, error);
  }
  const Path old_path = own_prefix(project) += old_extension;
  LogEntries old;
  old.import_version_1(read_all(old_path));
  for (const auto& entry : old.latest()) add(std::string(entry.first), *old.find(entry.first));
  if (may_write) {
    fs::remove(old_path, error);
    staging_ = own_prefix(project) += ".staging";
    fs::create_directory(staging_, error);
    if (error) fail(ErrorKind::io, "{}: cannot be made: {}", staging_.string(), error.message());
    Descriptor(own_folder(project.folder) / ".gitignore", Open::create)
        .write(bytes_of(std::string_view("*\n")));
  }
  recover();
}

void BuildLog::lock(bool alone, const std::function<void()>& on_wait) {
  const Lock kind = alone ? Lock::exclusive : Lock::shared;
  // The run before may replace or remove the file, and its folders, as its last deed.
  for (int failures = 0; !file_.is_at(path_);) {
    std::error_code error;
    fs::create_directories(path_.parent_path(), error);
    file_ = Descriptor(path_, Open::append);
    if (!file_ && ++failures == 3) {
      fail(ErrorKind::io, "{}: cannot be written: {}", path_.parent_path().string(),
           error ? error.message() : describe_errno(errno));
    }
    if (!file_ || file_.try_lock(kind)) continue;
    if (alone) on_wait();
    file_.lock(kind);
  }
}

void BuildLog::append(const std::string& id, const JobOutcome* outcome) {
  if (!std::exchange(has_grown_, true) && !project_.manifest.empty()) {
    add(manifest_id, {.source = project_.name});
  }
  if (const std::optional<JobOutcome> old = entries_.find(id)) replaced_.put(id, &*old);
  // An entry that is lost, as on a full disk, costs only a look-up in the next run.
  const ByteView message = entries_.put(id, outcome);
  if (file_) file_.write(message);
  written_.reset();
}

void BuildLog::announce(const Path& staging, const JobOutcome& outcome) {
  if (outcome.written.empty()) return;
  const JobOutcome files{.trace = {.outputs = outcome.trace.outputs},
                         .written = outcome.written,
                         .source = outcome.source};
  Descriptor(staging / journal_name, Open::append)
      .write(LogEntries().put("unlogged " + outcome.written.front(), &files));
}

void BuildLog::recover() {
  LogEntries announced;
  std::error_code error;
  for (fs::recursive_directory_iterator at(own_prefix(project_) += ".staging", error), end;
       !project_.folder.empty() && at != end; at.increment(error)) {
    if (at->path().filename() == journal_name) announced.load(read_all(at->path()));
  }
  for (const auto& entry : announced.latest()) {
    const JobOutcome outcome = *announced.find(entry.first);
    JobOutcome orphans{.source = outcome.source};
    for (size_t i = 0; i < outcome.written.size(); ++i) {
      const BakeTrace::File& file = outcome.trace.outputs[i];
      if (has_written(outcome.written[i], file.hash) ||
          hash_of_file(project_.folder / outcome.written[i]) != file.hash) {
        continue;
      }
      orphans.written.push_back(outcome.written[i]);
      orphans.trace.outputs.push_back(file);
    }
    if (!orphans.written.empty()) add(std::string(entry.first), orphans);
  }
}

bool BuildLog::has_written(const std::string& name, const ContentHash& hash) {
  if (!written_) {
    written_.emplace();
    std::vector<const LogEntries*> logs{&entries_, &replaced_};
    for (const Neighbour& neighbour : neighbours()) logs.push_back(&neighbour.entries);
    for (const LogEntries* log : logs) {
      for (const auto& entry : log->latest()) {
        const JobOutcome outcome = *log->find(entry.first);
        for (size_t i = 0; i < outcome.written.size(); ++i) {
          written_->emplace(outcome.written[i], outcome.trace.outputs.at(i).hash);
        }
      }
    }
  }
  return written_->contains({name, hash});
}

std::vector<BuildLog::Neighbour>& BuildLog::neighbours() {
  if (neighbours_) return *neighbours_;
  neighbours_.emplace();
  std::error_code error;
  for (fs::directory_iterator at(path_.parent_path(), error), end; at != end; at.increment(error)) {
    const Path& file = at->path();
    if (file.stem() == path_.stem() || !file.extension().native().starts_with(".records-"))
      continue;
    Neighbour& neighbour = neighbours_->emplace_back(Neighbour{file});
    if (file.extension() == extension) neighbour.entries.load(read_all(file));
    if (file.extension() == old_extension) neighbour.entries.import_version_1(read_all(file));
    neighbour.manifest = neighbour.entries.find(manifest_id).value_or(JobOutcome()).source;
  }
  return *neighbours_;
}

void BuildLog::inherit(Neighbour& neighbour) {
  const LogEntries entries = std::exchange(neighbour.entries, {});
  for (const auto& entry : entries.latest()) {
    JobOutcome outcome = *entries.find(entry.first);
    outcome.is_inherited = true;
    outcome.job_hash = {};  // So that a job which is ours too gets an entry of its own.
    const bool is_new = !outcome.written.empty() && !entries_.latest().contains(entry.first);
    if (is_new) add(std::string(entry.first), outcome);
  }
  if (std::error_code ignored; file_) fs::remove(neighbour.file, ignored);
}

void BuildLog::close() {
  if (has_grown_) wait_for_next_tick();
  // The last of those that run together tidies up.
  if (!file_.try_lock(Lock::exclusive) || !file_.is_at(path_)) return;
  std::error_code ignored;
  fs::remove_all(staging_, ignored);
  if (file_.size() == 0) {
    fs::remove(path_, ignored);
    if (list_folder(path_.parent_path()).size() == 1) {
      fs::remove(path_.parent_path() / ".gitignore", ignored);
    }
    for (const Path& folder : made_folders_) fs::remove(folder, ignored);
    return;
  }
  if (was_empty_ || !has_grown_) return;
  LogEntries all;  // With those of the calls that ran alongside.
  const bool is_whole = all.load(read_all(path_)) == file_.size();
  size_t needed = 0;
  for (const auto& entry : all.latest()) needed += entry.second.size();
  if (is_whole && needed * 3 / 2 >= file_.size()) return;
  OutputSet outputs;
  outputs.write(path_, [&](ByteSink& sink) {
    for (const auto& entry : all.latest()) sink.write(wire::seal(entry.second));
  });
  outputs.commit();
}

BuildLog::~BuildLog() {
  try {
    if (file_) close();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the file serves as it is.
  }
}

}  // namespace kiln
