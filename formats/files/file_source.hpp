#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kiln/core/bytes.hpp"
#include "kiln/formats/os/stamp.hpp"

namespace kiln {

/// A tree of files to read from: the disk, what archives hold, or a test's files in memory. Every
/// method may be called from any thread.
class FileSource {
 public:
  using Entry = FolderEntry;

  FileSource() = default;
  FileSource(const FileSource&) = delete;
  FileSource& operator=(const FileSource&) = delete;
  virtual ~FileSource() = default;

  /// Empty if there is no such file. Throws an `io` error if there is one that cannot be read.
  virtual std::optional<Bytes> read(const Path& path) const = 0;
  virtual bool exists(const Path& path) const = 0;
  virtual bool is_folder(const Path& path) const = 0;
  /// Sorted by name. Empty if there is no such folder.
  virtual std::vector<Entry> list(const Path& folder) const = 0;

  /// The path as the tree spells it: itself if it exists, else one that differs in letter case.
  virtual std::optional<Path> find_any_case(const Path& path) const;

  /// Of a file or folder. It takes the path's text, since a build asks for those of all its files.
  virtual Stamp stamp(const std::string& /*path*/) const { return no_stamp; }

  /// The files on disk that hold a path which leads through an archive, whether or not the entry
  /// exists: the outermost archive, and a VPK's part. None for any other path.
  virtual std::vector<Path> holders(const Path& /*path*/) const { return {}; }

  virtual bool is_link(const Path& /*path*/) const { return false; }
  /// The names of the links in a folder.
  virtual std::vector<std::string> links_in(const Path& /*folder*/) const { return {}; }
  /// As `real_path`.
  virtual Path real(const Path& path) const;

  bool still_has(const std::string& path, Stamp known) const {
    return known != no_stamp && stamp(path) == known;
  }
};

/// A tree that is empty.
const FileSource& no_files();

}  // namespace kiln
