#pragma once

#include <optional>

#include "kiln/texture/mips.hpp"

namespace kiln {

/// What the first bytes of a picture say.
struct PictureHeader {
  Size size;
  /// With mips: as 8-bit RGBA, or for KTX2 in blocks of 16 bytes, as BC7 and ASTC have.
  uint64_t gpu_bytes = 0;
  bool is_lossless_webp = false;
};

/// For the files that glTF can hold: PNG, JPEG, WebP, AVIF and KTX2. Empty for others, and for a
/// damaged header.
std::optional<PictureHeader> read_picture_header(ByteView file);

}  // namespace kiln
