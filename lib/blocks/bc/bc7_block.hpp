#pragma once

#include "kiln/blocks/bc/bc_lines.hpp"
#include "kiln/blocks/shapes.hpp"

namespace kiln {

struct Bc7Mode {
  int subsets;
  int variant_bits;  ///< For a shape, or for a rotation and, above it, the swap of the planes'
                     ///< levels.
  int color_bits;
  int alpha_bits;
  PBits p_bits;
  int level_bits;
  int second_level_bits = 0;  ///< Modes 4 and 5 give one channel a second plane of levels.

  bool has_planes() const { return second_level_bits > 0; }
  /// Of the line through three channels, and of that through the lone one.
  constexpr std::array<int, 2> plane_level_bits(int variant) const {
    if (variant < 4) return {level_bits, second_level_bits};
    return {second_level_bits, level_bits};
  }
  const BlockShape& shape(int variant) const {
    return bptc_shapes(subsets)[subsets > 1 ? variant : 0];
  }
};

inline constexpr std::array<Bc7Mode, 8> bc7_modes{{
    {3, 4, 4, 0, PBits::each, 3},
    {2, 6, 6, 0, PBits::shared, 3},
    {3, 6, 5, 0, PBits::none, 2},
    {2, 6, 7, 0, PBits::each, 2},
    {1, 3, 5, 6, PBits::none, 2, 3},
    {1, 2, 7, 8, PBits::none, 2, 2},
    {1, 0, 7, 7, PBits::each, 4},
    {2, 6, 5, 5, PBits::each, 2},
}};

/// The channel that has the second plane in a variant of mode 4 or 5.
inline int lone_channel(int variant) { return (variant + 3) % 4; }

/// The lines of a variant of mode 4 or 5: through three channels in order, and through the other.
std::array<Bc7Line, 2> plane_lines(const Bc7Mode& mode, int variant);

struct Bc7Block {
  uint8_t mode = 0;
  uint8_t variant = 0;
  /// One for each subset or plane. Ends in a mode with alpha bits have an alpha.
  std::array<LineFit, 3> lines;
};

void pack_bc7(Bc7Block block, uint8_t* bytes);

/// Holds any colour exactly.
Bc7Block solid_bc7(Rgba8 color);

}  // namespace kiln
