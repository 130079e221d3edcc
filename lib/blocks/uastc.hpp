#pragma once

#include "kiln/blocks/blocks.hpp"

// UASTC (LDR, 4 x 4), from Khronos's Data Format Specification. Samples have 8 bits.
namespace kiln {

/// RGB or RGBA. No GPU reads UASTC: it is transcoded to ASTC without loss, or to BC7 or ETC with
/// some. The encoder weighs the error of the first two, and searches the hints for the third.
void encode_uastc(const Image& image, const BlockSettings& settings, std::span<uint8_t> blocks);

/// To RGB or RGBA. Invalid blocks are magenta. Endpoints widen as for linear values, which is what
/// transcoders do for sRGB too. A GPU that draws sRGB ASTC may differ from that by 1.
void decode_uastc(ByteView blocks, Image& image);

}  // namespace kiln
