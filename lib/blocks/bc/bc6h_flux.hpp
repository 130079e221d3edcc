#pragma once

#include "kiln/blocks/bc/bc6h_block.hpp"

namespace kiln {

/// Lines through logarithms do not conserve light: a sun, which may hold most of a sky's, can lose
/// a fifth. This changes the blocks that are most to blame, until the sum over all is right in each
/// channel. `plain` has each tile in one subset, whose finer endpoints may serve better.
void keep_flux(std::span<const Tile<Rgba16>> tiles, std::span<const Bc6hBlock> plain,
               std::span<Bc6hBlock> blocks);

}  // namespace kiln
