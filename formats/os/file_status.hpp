#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "kiln/formats/os/path.hpp"

// What std::filesystem does not offer, or offers too slowly for a loop over all files of a project.
namespace kiln {

struct FileStatus {
  enum class Kind {
    missing,
    below_a_file,  ///< The path takes a file for a folder.
    unreachable,   ///< `errno` has the cause.
    file,
    folder,
    other,
  };

  Kind kind = Kind::missing;
  uint64_t device = 0;
  uint64_t inode = 0;
  uint64_t size = 0;
  std::chrono::nanoseconds modified{};
  std::chrono::nanoseconds status_changed{};  ///< No program can set this date back.

  bool exists() const { return kind >= Kind::file; }
};

/// It follows links. The empty path is the current folder.
FileStatus status_of(const std::string& path);

struct FolderEntry {
  std::string name;
  bool is_folder = false;  ///< Or a link to one.
  bool is_link = false;
};

/// In no order. Throws an `io` error if the folder cannot be listed.
std::vector<FolderEntry> list_folder(const Path& folder);

/// Dates the file now. False only if there is no such file, since it may be read-only.
bool touch_file(const std::string& path);

/// Removes `root / below`, and the folders above it within `root`, for as long as they are empty.
void remove_empty_folders(const Path& root, Path below);

/// Whether the name, read as a shell's wildcard pattern, matches a file of another name.
bool matches_another_file(const std::string& name);

}  // namespace kiln
