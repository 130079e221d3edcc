#pragma once

#include "kiln/blocks/blocks.hpp"

// ETC1, ETC2 and EAC, from Khronos's Data Format Specification. Each function is a `BlockEncoder`
// or a `BlockDecoder`. Samples have 8 bits. Those of R11 and RG11 may have 16, which keep all 11.
namespace kiln {

/// RGB.
void encode_etc2_rgb(const Image& image, const BlockSettings& settings, std::span<uint8_t> blocks);
/// RGBA. Where alpha is opacity, 0 and 255 stay exact.
void encode_etc2_rgba(const Image& image, const BlockSettings& settings, std::span<uint8_t> blocks);
/// One channel.
void encode_eac_r(const Image& image, const BlockSettings& settings, std::span<uint8_t> blocks);
/// Two channels.
void encode_eac_rg(const Image& image, const BlockSettings& settings, std::span<uint8_t> blocks);

/// ETC1 too, which is a subset.
void decode_etc2_rgb(ByteView blocks, Image& image);
/// One bit of alpha, to RGBA. Holes are black.
void decode_etc2_rgba1(ByteView blocks, Image& image);
void decode_etc2_rgba(ByteView blocks, Image& image);
void decode_eac_r(ByteView blocks, Image& image);
void decode_eac_rg(ByteView blocks, Image& image);
/// These two map -1..1 to 0..1.
void decode_eac_r_signed(ByteView blocks, Image& image);
void decode_eac_rg_signed(ByteView blocks, Image& image);

}  // namespace kiln
