#pragma once

#include <glm/vec2.hpp>
#include <span>

#include "kiln/ibl/lobe_sum.hpp"

namespace kiln {

/// Points on a face and a little beyond it, in texels.
struct Lattice {
  int face = 0;
  int width = 0;
  int height = 0;
  double first = 0.5;
  double step = 1;
};

/// In points. Tiles start at its multiples.
inline constexpr int tile_side = 16 * packet_side;

/// Gives some points of a lattice on `grid` the mean of the light under their GGX lobes: those of
/// the packets with these top left corners, which all lie in one tile.
void sum_tile(const LightTree& light, double alpha, const SphereGrid& grid, const Lattice& lattice,
              std::span<glm::ivec2> corners, Image& values);

}  // namespace kiln
