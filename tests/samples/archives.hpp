#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/core/bytes.hpp"

// Made-up archives, sound or not. The writers take names as they are given.
namespace kiln::samples {

struct Member {
  Member(std::string stored_name, ByteView content)
      : name(std::move(stored_name)), bytes(content.begin(), content.end()) {}
  Member(std::string stored_name, std::string_view text)
      : Member(std::move(stored_name), bytes_of(text)) {}

  std::string name;
  Bytes bytes;
  bool is_link = false;                   ///< In zip and 7z.
  std::optional<uint64_t> declared_size;  ///< Likewise; a lie about its unpacked size.
  Bytes zip_extra;                        ///< Further fields for its record.
};

using Members = std::vector<Member>;

struct ZipVariant {
  enum Method : uint16_t { stored = 0, deflate = 8, bzip2 = 12, lzma = 14, ppmd = 98 };

  Method method = deflate;  ///< `ppmd` is only claimed.
  bool zip64 = false;
  bool from_dos = false;
  bool is_streamed = false;  ///< Sizes and checksums follow the data.
  std::string comment;
};

Bytes zip_archive(const Members& members, const ZipVariant& variant = {});
/// LZMA, in solid blocks of so many members.
Bytes seven_zip_archive(const Members& members, size_t per_block = SIZE_MAX);
Bytes pak_archive(const Members& members);
/// `version` is 2 or 3. Names that end in ".mip" are textures, and lose their extension as the
/// others do.
Bytes wad_archive(const Members& members, int version);

struct VpkVariant {
  int version = 2;
  int parts = 0;  ///< Members take turns among them. With none, all is in one file.
  size_t preload = 0;
};

/// "<stem>_dir.vpk" and then its parts, or "<stem>.vpk" alone.
Members vpk_files(const std::string& stem, const Members& members, const VpkVariant& variant = {});

Bytes pack_bzip2(ByteView bytes);
/// Five bytes of properties, and a raw LZMA1 stream.
Bytes pack_lzma(ByteView bytes);

/// A Source map with `zip` as its embedded files.
Bytes with_embedded_zip(Bytes map, ByteView zip, bool l4d2_order = false);
/// A Quake or GoldSrc map with these as its textures. An empty one is listed as missing.
Bytes with_textures(Bytes map, const std::vector<Bytes>& textures);

}  // namespace kiln::samples
