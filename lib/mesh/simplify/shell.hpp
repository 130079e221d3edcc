#pragma once

#include "kiln/mesh/simplify/surface.hpp"

namespace kiln::mesh {

/// A piece that is small enough to shrink away at once. It is loose, or hangs only on hubs, as a
/// petal does on one and a page on two.
struct Shell {
  std::vector<uint32_t> vertices;  ///< Without its hubs.
  std::vector<uint32_t> hubs;
  size_t faces = 0;
};

/// The vertex's piece. It has no vertices if it is too large or has a junction.
Shell small_shell(const Surface& surface, uint32_t vertex);

}  // namespace kiln::mesh
