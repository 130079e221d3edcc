#pragma once

#include "kiln/mesh/triangle_tree.hpp"

namespace kiln::mesh {

/// A surface, made ready to measure distances from and to.
struct Sheet {
  /// There must be a triangle. Sheets that are compared need the same `unit_scale`.
  Sheet(const Points& points, std::vector<Triangle> all, float unit);

  /// The triangles at a point. None if the sheet does not use it.
  std::span<const uint32_t> star(uint32_t point) const {
    return std::span(stars).subspan(starts[point], starts[point + 1] - starts[point]);
  }
  Corners corners(const Triangle& triangle) const {
    return {positions[triangle[0]], positions[triangle[1]], positions[triangle[2]]};
  }

  float scale;
  std::vector<Triangle> triangles;
  TriangleTree tree;
  std::vector<vec3> positions;  ///< Scaled.
  std::vector<float> areas;     ///< Likewise, and doubled.
  std::vector<uint32_t> starts;
  std::vector<uint32_t> stars;
};

/// The largest distance from either surface to the other. It is searched for at the corners, on a
/// lattice over large faces, and more finely where the distance is large.
///
/// `heirs` gives for each point of the source the one that it became, or `none`. That is only where
/// the search for its nearest face begins, but saves most of the time.
float largest_distance(const Sheet& source, const Sheet& reduced, std::span<const uint32_t> heirs);

}  // namespace kiln::mesh
