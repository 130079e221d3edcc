#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kiln/core/bytes.hpp"
#include "kiln/formats/os/path.hpp"

namespace kiln {

/// A tree of files to read from. Every method may be called from any thread.
class FileSource {
 public:
  struct Entry {
    std::string name;
    bool is_folder = false;
  };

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
};

/// The operating system's files, and those in archives: a path may lead through one as through a
/// folder. The archive itself is a file, but it can be listed, and is a folder with a closing
/// slash. In a broken archive nothing exists, and `read` and `list` throw the reason.
const FileSource& disk();

/// The files on disk that hold a path which leads through an archive, whether or not the entry
/// exists: the outermost archive, and a VPK's part. None for any other path.
std::vector<Path> files_holding(const Path& path);

}  // namespace kiln
