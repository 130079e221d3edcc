#include "kiln/formats/archives/readers.hpp"

#include <algorithm>
#include <array>

#include "kiln/formats/bytes/byte_reader.hpp"

namespace kiln {
namespace archives {
namespace {

using namespace std::string_view_literals;

constexpr auto signatures = std::to_array<std::pair<std::string_view, Reader>>({
    {"PK\3\4", read_zip},
    {"PK\5\6", read_zip},
    {"7z\xBC\xAF\x27\x1C", read_7z},
    {"PACK", read_pak},
    {"WAD2", read_wad},
    {"WAD3", read_wad},
    {"\x34\x12\xAA\x55", read_vpk},
    {"BZh", read_bzip2},
    {"VBSP", read_map_files},
    {"PSBV", read_map_files},
    {"\x1D\0\0\0"sv, read_map_textures},
    {"\x1E\0\0\0"sv, read_map_textures},
    {"BSP2", read_map_textures},
    {"2PSB", read_map_textures},
    {"glTF", read_glb_images},
});

constexpr auto extensions =
    std::to_array<std::string_view>({"pk3", "dpk", "pk4", "zip", "7z", "pak", "wad", "vpk", "bz2"});

/// Such as "pak01_003.vpk", which starts with whatever its first entry does.
bool is_numbered_part(const Path& name) {
  const std::string stem = name.stem().string();
  return extension_of(name) == "vpk" && stem.size() > 4 && stem[stem.size() - 4] == '_' &&
         stem.find_last_not_of("0123456789") == stem.size() - 4;
}

std::unique_ptr<Archive> read_misnamed(const ArchiveFile& file) {
  const Bytes start = file.bytes.read_up_to(0, 32);
  if (start.empty()) fail(ErrorKind::invalid, "the file is empty");
  if (has_magic(start, "version https://git-lfs")) {
    fail(ErrorKind::invalid, "this is a Git LFS pointer, not the archive; run 'git lfs pull'");
  }
  if (has_magic(start, "Rar!")) fail(ErrorKind::unsupported, "this is a RAR archive; unpack it");
  if (has_magic(start, "WAD", 1)) {
    fail(ErrorKind::unsupported, "this is a WAD of Doom; Kiln reads those of Quake and GoldSrc");
  }
  // A zip is read from its end, so anything may come before it.
  return read_zip(file);
}

}  // namespace

Reader reader_for(ByteView start, const Path& name) {
  for (const auto& [magic, reader] : signatures) {
    if (has_magic(start, magic) && (reader == read_vpk || !is_numbered_part(name))) return reader;
  }
  const bool is_named_so = std::ranges::count(extensions, extension_of(name)) > 0;
  return is_named_so && !is_numbered_part(name) ? read_misnamed : nullptr;
}

}  // namespace archives

std::span<const std::string_view> archive_extensions() { return archives::extensions; }

}  // namespace kiln
