#pragma once

#include <span>

#include "kiln/core/image.hpp"
#include "kiln/formats/gpu/pixel_format.hpp"

// BC1 to BC5. The image has the format's channels and 8-bit samples.
namespace kiln {

/// In "bc1a", texels whose alpha is under `alpha_cutoff` become holes.
void compress_bc(const Image& image, const PixelFormat& format, float alpha_cutoff,
                 std::span<uint8_t> blocks);

/// Signed formats arrive with -1..1 mapped to 0..1.
void decompress_bc(ByteView blocks, const PixelFormat& format, Image& image);

}  // namespace kiln
