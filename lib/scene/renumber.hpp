#pragma once

#include <span>

#include "kiln/scene/geometry.hpp"

namespace kiln::scene {

/// The points that the triangles use, in the order of first use. Their corners become indices into
/// that list. `places` has `none` for every point, before and after.
inline std::vector<uint32_t> renumber(std::span<Triangle> triangles, std::span<uint32_t> places) {
  std::vector<uint32_t> used;
  for (Triangle& triangle : triangles) {
    for (uint32_t& corner : triangle) {
      if (places[corner] == none) {
        places[corner] = used.size();
        used.push_back(corner);
      }
      corner = places[corner];
    }
  }
  for (const uint32_t point : used) places[point] = none;
  return used;
}

}  // namespace kiln::scene
