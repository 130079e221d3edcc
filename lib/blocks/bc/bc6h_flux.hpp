#pragma once

#include "kiln/blocks/bc/bc6h_block.hpp"

// Lines through logarithms do not conserve light: a sun, which may hold most of a sky's, can lose a
// fifth of its own.
namespace kiln {

/// A sum of light, in each channel.
using Flux = std::array<double, 3>;

/// Of an average block of an RGB image of floats, as far as BC6H can hold its light.
Flux mean_block_flux(const Image& image);

/// Changes a run of blocks as little as it can to make their flux that of their tiles. If this is
/// done to all runs of an image, its flux is right within 1%, unless that would ruin a block.
/// `plain` has each tile in one subset,
/// whose finer endpoints may serve better.
void keep_flux(std::span<const Tile<Rgba16>> tiles, std::span<const Bc6hBlock> plain,
               const Flux& mean_block, std::span<Bc6hBlock> blocks);

}  // namespace kiln
