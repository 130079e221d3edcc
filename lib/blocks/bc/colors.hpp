#pragma once

#include "kiln/blocks/bc/bc_lines.hpp"
#include "kiln/blocks/blocks.hpp"

namespace kiln {

/// A block of BC1, and the second half of one of BC2 or BC3.
struct ColorBlock {
  uint16_t first;
  uint16_t second;
  uint32_t indices;
};

struct ColorSettings {
  Quality quality;
  bool is_bc1;          ///< Only there may a block have three colours.
  int least_alpha = 0;  ///< Texels with less become holes, in BC1.
};

/// Writes a `ColorBlock` for each tile, one every `stride` bytes.
void encode_colors(std::span<const Tile<Rgba8>> tiles, const ColorSettings& settings,
                   uint8_t* bytes, size_t stride);

}  // namespace kiln
