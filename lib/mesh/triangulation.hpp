#pragma once

#include "kiln/mesh/scene_types.hpp"

namespace kiln::mesh {

/// The bare shape of some triangles. It has only the vertices that they use, in the order of first
/// use, so that neighbours lie together in memory.
struct Triangulation {
  Triangulation(const Points& points, std::vector<Triangle> of_points);

  Corners corners(uint32_t triangle) const {
    const auto [a, b, c] = triangles[triangle];
    return {positions[a], positions[b], positions[c]};
  }

  /// Distances are squared and areas squared again, so floats need coordinates near 1.
  float scale = 1;
  Box bounds;                   ///< Scaled.
  std::vector<vec3> positions;  ///< Likewise.
  std::vector<Triangle> triangles;
  std::vector<uint32_t> vertices;  ///< For each point, or `none`.
};

/// The power of two that brings a length near 1. Scaling by it is exact.
float unit_scale(float length);

}  // namespace kiln::mesh
