#pragma once

#include "kiln/blocks/blocks.hpp"

// BC1 to BC7, from Khronos's Data Format Specification. Each function is a `BlockEncoder` or a
// `BlockDecoder`. Samples have 8 bits, but for the floats of BC6H.
namespace kiln {

/// RGB, or RGBA with holes where alpha is under the cut-off.
void encode_bc1(const Image& image, const BlockSettings& settings, std::span<uint8_t> blocks);
/// RGBA.
void encode_bc3(const Image& image, const BlockSettings& settings, std::span<uint8_t> blocks);
/// One channel.
void encode_bc4(const Image& image, const BlockSettings& settings, std::span<uint8_t> blocks);
/// Two channels.
void encode_bc5(const Image& image, const BlockSettings& settings, std::span<uint8_t> blocks);
/// RGB, unsigned. NaN and negative light become 0, and light over 65504 becomes that.
void encode_bc6h(const Image& image, const BlockSettings& settings, std::span<uint8_t> blocks);
/// RGBA.
void encode_bc7(const Image& image, const BlockSettings& settings, std::span<uint8_t> blocks);

// The decoders of BC1, BC3, BC4 and BC5 also fill 16-bit images, where mixes of the ends stay
// whole.

/// To RGB, where holes are black, or to RGBA.
void decode_bc1(ByteView blocks, Image& image);
void decode_bc2(ByteView blocks, Image& image);
void decode_bc3(ByteView blocks, Image& image);
void decode_bc4(ByteView blocks, Image& image);
void decode_bc5(ByteView blocks, Image& image);
/// These two map -1..1 to 0..1.
void decode_bc4_signed(ByteView blocks, Image& image);
void decode_bc5_signed(ByteView blocks, Image& image);
/// Blocks of a reserved mode are zero in these three, as on a GPU.
void decode_bc6h(ByteView blocks, Image& image);
void decode_bc6h_signed(ByteView blocks, Image& image);
void decode_bc7(ByteView blocks, Image& image);

}  // namespace kiln
