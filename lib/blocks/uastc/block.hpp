#pragma once

#include <optional>

#include "kiln/blocks/uastc/format.hpp"

namespace kiln::uastc {

/// How a transcoder makes ETC1 and EAC blocks of the decoded texels. It searches nothing itself.
struct Hints {
  bool flipped = false;
  bool differential = false;
  std::array<uint8_t, 2> tables{};
  uint8_t bias = 0;
  /// The multiplier over the table, as in EAC. These two are for constant alpha.
  uint8_t alpha = 1 << 4 | 13;

  /// A solid block has its whole ETC1 encoding: these, `differential` and the first table.
  uint8_t selector = 0;  ///< From the darkest to the brightest.
  std::array<uint8_t, 3> base{};
};

struct Block {
  uint8_t mode = solid_mode;
  uint8_t variant = 0;  ///< The shape, or the channel that has the second plane.
  /// For each subset, as they decode. A solid block's colour is the first.
  std::array<std::array<Rgba8, 2>, 3> ends{};
  std::array<Tile<uint8_t>, 2> levels{};  ///< For each plane, in reading order.
  Hints hints;

  const BlockShape& shape() const { return shapes_of(mode)[modes[mode].subsets > 1 ? variant : 0]; }
  int plane_of(int channel) const { return modes[mode].planes == 2 && channel == variant ? 1 : 0; }
};

/// Swaps endpoints where an anchor's level needs it.
void pack(Block block, uint8_t* bytes);

/// Without the hints. Nothing if the mode or the shape does not exist.
std::optional<Block> unpack(const uint8_t* bytes);

Tile<Rgba8> texels_of(const Block& block);

}  // namespace kiln::uastc
