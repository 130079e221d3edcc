#pragma once

#include <functional>
#include <set>

#include "kiln/formats/os/descriptor.hpp"
#include "kiln/pipelines/engine/store/log_entries.hpp"

namespace kiln {

/// Whose outputs a build makes, and where.
struct Project {
  /// The output folder, in which the build log is kept. Empty for a call that writes files.
  Path folder;
  /// The same for every run of a whole project, and different for others that share the folder.
  std::string name;
  /// Whether each build has all the jobs that there are. Outputs of jobs that it no longer has are
  /// then removed, and there is a cache by default.
  bool is_whole = false;
  /// If the project is a manifest. Its name is then the way to that from the folder.
  Path manifest;
};

/// The id of the log's entry that is no job's. Its source is the manifest.
inline const std::string manifest_id;

/// Where Kiln keeps its own files in an output folder.
inline Path own_folder(const Path& output_folder) { return output_folder / ".kiln"; }
/// What the names of a project's files in there start with.
Path own_prefix(const Project& project);

/// From `folder` if it is spelt as lying there, and otherwise absolute.
std::string name_in(const Path& folder, const Path& path);
/// From `folder`, wherever both lie. It holds when the two move together.
std::string way_to(const Path& path, const Path& folder, const FileSource& source);

/// 16 digits that stand for any text in the name of a file.
std::string short_hash(std::string_view text);

/// The last outcome of each job of a project. Each is appended to one file as its job ends, so a
/// run that is killed loses none. The manual calls these the records.
class BuildLog {
 public:
  /// The log of another project in the same folder.
  struct Neighbour {
    Path file;
    std::string manifest;  ///< As `Project::name`. Empty if it has none.
    LogEntries entries;
  };

  /// One that lives in memory.
  BuildLog() = default;
  /// Runs of a whole project take turns, and `on_wait` is called if this one has to wait. Other
  /// calls share one log, and run together. Throws an `io` error if it cannot be written.
  BuildLog(const Project& project, bool may_write, const std::function<void()>& on_wait);
  BuildLog(const BuildLog&) = delete;
  BuildLog& operator=(const BuildLog&) = delete;
  /// Drops outdated entries. If none is left, it removes the folders that it made.
  ~BuildLog();

  /// Holds temporaries. What a killed run left there goes with the next one.
  const Path& staging() const { return staging_; }

  const LogEntries& entries() const { return entries_; }
  void add(const std::string& id, const JobOutcome& outcome) { append(id, &outcome); }
  void forget(const std::string& id) { append(id, nullptr); }

  /// A worker says what it is about to commit, in case its answer never reaches the log.
  static void announce(const Path& staging, const JobOutcome& outcome);
  /// Logs the files that were announced and committed, and that no entry has, as those of no job.
  void recover();

  /// Whether any project of the folder has written these bytes under this name.
  bool has_written(const std::string& name, const ContentHash& hash);

  std::vector<Neighbour>& neighbours();
  /// Takes over its entries, as inherited, and removes its file.
  void inherit(Neighbour& neighbour);

 private:
  void lock(bool alone, const std::function<void()>& on_wait);
  void append(const std::string& id, const JobOutcome* outcome);
  void close();

  Project project_;
  Path path_;
  Path staging_;
  std::vector<Path> made_folders_;
  Descriptor file_;  ///< Open only if it may be written.
  LogEntries entries_;
  LogEntries replaced_;  ///< The entries that this run has replaced.
  bool was_empty_ = true;
  bool has_grown_ = false;
  std::optional<std::vector<Neighbour>> neighbours_;
  std::optional<std::set<std::pair<std::string, ContentHash>>> written_;
};

}  // namespace kiln
