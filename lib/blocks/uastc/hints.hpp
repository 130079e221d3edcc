#pragma once

#include "kiln/blocks/alpha_limits.hpp"
#include "kiln/blocks/uastc/block.hpp"

namespace kiln::uastc {

/// Gives finished blocks the hints with which a transcoder's ETC comes nearest to their tiles.
void choose_hints(std::span<const Tile<Rgba8>* const> tiles, Quality quality,
                  const AlphaLimits& limits, std::span<Block> blocks);

/// With its hints.
Block solid_block(Rgba8 color);

}  // namespace kiln::uastc
