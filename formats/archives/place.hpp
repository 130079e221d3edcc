#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kiln/formats/archives/archive.hpp"

namespace kiln::archives {

/// A file or folder in an archive.
struct Place {
  std::shared_ptr<const Archive> archive;
  const Archive::Entry* entry = nullptr;  ///< Null for a folder.
  std::string name;                       ///< Within the archive.
  Path path;                              ///< From the disk on, as the archives spell it.

  /// The first `count` bytes of a file.
  Bytes read(uint64_t count = UINT64_MAX) const;
};

enum class Spelling { exact, any_case };

/// Follows a path into the archives on its way. Empty if there are none, or it leads to nothing.
/// With a closing slash, the path of an archive leads to its root. Throws for a broken archive.
std::optional<Place> find_place(const Path& path, Spelling spelling = Spelling::exact);

/// As `FileSource::holders`. It unpacks nothing.
std::vector<Path> holders_of(const Path& path);

}  // namespace kiln::archives
