#pragma once

#include "kiln/scene/pose.hpp"

namespace kiln::ship {

/// What an array of points is rounded for.
struct Rounding {
  /// The mesh's skin in the poses by which the error is judged. Empty if it has none.
  std::vector<scene::SkinMatrices> poses;
  float scale = 1;  ///< From the mesh's space to the scene's.
  /// Weights get 16 bits if 8 would move the skin farther than this.
  float weight_tolerance = 0;
  /// The vertices at these positions are rounded by nothing but their own values, so that every
  /// part that has them gets the same, wherever it is baked.
  std::vector<scene::vec3> junction_vertices;
};

/// Rounds positions, morph offsets, UVs and weights to the grid, whose `weight_bits` it chooses.
/// Returns the farthest that a vertex has moved in the scene.
float quantize(scene::Points& points, scene::Grid& grid, const Rounding& rounding);

/// Rounds where a node's instances stand, by its mesh's grid. Returns the farthest that a vertex
/// can have moved in the node's space. `radius` is that of the mesh, about its origin.
float quantize_instances(scene::Node& node, const scene::Grid& grid, float radius);

}  // namespace kiln::ship
