#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/core/bytes.hpp"
#include "kiln/core/error.hpp"
#include "kiln/formats/os/path.hpp"

// A path may lead through an archive as through a folder: "download.zip/x.pk3/maps/a.bsp",
// "a.bsp.bz2/a.bsp", "a.bsp/materials/x.vtf", "halflife.wad/NAME.mip". `disk()` serves such paths;
// this is what a folder has no word for. Errors start with the name of the file.
namespace kiln {

struct ArchiveEntry {
  std::string name;   ///< UTF-8, with forward slashes. Below the archive's path, it can be read.
  uint64_t size = 0;  ///< Unpacked.
};

struct ArchiveListing {
  std::string format;                 ///< zip, 7z, pak, wad2, wad3, vpk, bzip2 or bsp.
  std::vector<ArchiveEntry> entries;  ///< Files only, in the order stored.
  Warnings warnings;                  ///< About the entries that are left out.
  uint64_t bytes = 0;                 ///< Of the archive itself.
  std::string comment;                ///< A zip's, as stored.
};

/// Empty for a file that holds no others, such as a Quake 3 map or a VPK's numbered part. Throws if
/// the file is missing, has a broken directory or lies too deep in other archives.
std::optional<ArchiveListing> list_archive(const Path& path);

/// The first `count` bytes of any file, or all of a shorter one. Empty if there is no such file.
std::optional<Bytes> read_start(const Path& path, size_t count);

/// The extensions that a search of a folder takes for archives. Maps are not among them.
std::span<const std::string_view> archive_extensions();

}  // namespace kiln
