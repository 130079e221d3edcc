#pragma once

#include <set>
#include <unordered_map>
#include <unordered_set>

#include "kiln/formats/files/file_reader.hpp"
#include "kiln/formats/os/folder_events.hpp"
#include "kiln/pipelines/engine/builder.hpp"
#include "kiln/pipelines/engine/real_paths.hpp"

namespace kiln {

/// Tells when a build should be run again: when a file that it read or missed has changed, or a
/// folder that it listed has other entries. What the build itself writes is no change.
///
/// It watches folders and not files, so that a file may be replaced by renaming. A change that
/// comes during a build is not lost: the kernel keeps the events of folders that were already
/// watched, and in the others it shows in the files' dates.
class SourceWatch {
 public:
  explicit SourceWatch(const FileSource& source) : source_(source), real_(source) {}

  /// Call it before the manifest is read.
  void begin(const Path& manifest);
  /// What the plan was made from.
  void add(const Plan& plan, const BuildSettings& settings);
  /// What was looked at before planning failed, such as half an archive.
  void add(const ReadRecord& record);
  /// A build that was refused has not said what it read, so all that the plan names counts.
  void add_refused(const Plan& plan);
  /// Folders that only earlier builds needed are then no longer watched.
  void add(const BuildResult& built);

  /// Sleeps until there has been a change, and the writing seems to have ended. Returns the paths
  /// that have changed, which are none if the kernel could not keep up.
  std::set<Path> await_change();

 private:
  using Watch = FolderEvents::Watch;

  struct Folder {
    std::string path;  ///< As it was first spelt, with a closing slash.
    std::string real;
    std::unordered_set<std::string> links;
    std::unordered_set<std::string> names;  ///< Those that matter, in their plain spelling.
    bool is_listed = false;                 ///< Then any name matters that comes or goes.
    bool is_late = false;                   ///< It was not yet watched when the build began.
    bool is_in_use = false;                 ///< By this build.
  };

  Folder* watch_folder(const std::string& path);
  void add_entry(Folder& folder, std::string_view name);
  /// Whether or not it exists.
  void add_file(const Path& path) { add_source(path, false); }
  void add_source(const Path& path, bool is_listed);
  /// If it is a folder, with those below it, and their files that have one of the extensions.
  void add_tree(const Path& path, std::span<const std::string_view> extensions, const Plan& plan);
  void add_own(const Path& path);
  bool is_own(const std::string& real) const;
  void check_date(const std::string& path);
  bool matters(const FolderEvents::Event& event) const;

  const FileSource& source_;
  FolderEvents events_;
  std::unordered_map<Watch, Folder> folders_;
  std::set<Path> changed_;

  // Of the current build.
  std::chrono::nanoseconds begun_{};
  std::optional<RealPaths> real_;
  std::unordered_map<std::string, Folder*> by_path_;  ///< Null for what cannot be watched.
  /// Real paths: the files that it wrote, and the folders above them.
  std::unordered_set<std::string> own_;
  std::vector<std::string> own_trees_;  ///< The records and the cache.
};

}  // namespace kiln
