#pragma once

#include <functional>
#include <memory>

#include "kiln/formats/archives/archive.hpp"

// One reader for each format of archive.
namespace kiln::archives {

struct ArchiveFile {
  Region bytes;
  std::string name;  ///< Without its folder.
  /// Opens a file beside it. The archive may keep this.
  std::function<Region(const std::string& name)> open_neighbour;
};

using Reader = std::unique_ptr<Archive> (*)(const ArchiveFile& file);

std::unique_ptr<Archive> read_zip(const ArchiveFile& file);
std::unique_ptr<Archive> read_7z(const ArchiveFile& file);
std::unique_ptr<Archive> read_pak(const ArchiveFile& file);
std::unique_ptr<Archive> read_wad(const ArchiveFile& file);
std::unique_ptr<Archive> read_vpk(const ArchiveFile& file);
std::unique_ptr<Archive> read_bzip2(const ArchiveFile& file);
/// The textures of a Quake or GoldSrc map.
std::unique_ptr<Archive> read_map_textures(const ArchiveFile& file);
/// The zip in a Source map.
std::unique_ptr<Archive> read_map_files(const ArchiveFile& file);
std::unique_ptr<Archive> read_glb_images(const ArchiveFile& file);

/// A zip that is part of a map, where it may also be empty.
std::unique_ptr<Archive> read_embedded_zip(const Region& bytes);

inline constexpr size_t signature_bytes = 8;

/// By the first bytes of a file, or else by its name. Null if it is no archive.
Reader reader_for(ByteView start, const Path& name);

/// Whether the file is a map or a model to its user, and only by the way an archive.
inline bool reads_assets(Reader reader) {
  return reader == read_map_textures || reader == read_map_files || reader == read_glb_images;
}

}  // namespace kiln::archives
