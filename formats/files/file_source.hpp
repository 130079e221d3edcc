#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kiln/core/bytes.hpp"
#include "kiln/formats/files/path.hpp"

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
  std::optional<Path> find_any_case(const Path& path) const;
};

/// The operating system's files.
const FileSource& disk();

}  // namespace kiln
