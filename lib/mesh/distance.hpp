#pragma once

#include "kiln/mesh/triangle_tree.hpp"
#include "kiln/scene/mend.hpp"

namespace kiln::mesh {

/// A surface, made ready to measure distances from and to.
struct Sheet {
  /// There must be a triangle.
  Sheet(const Points& points, std::vector<Triangle> triangles);

  const Triangulation& shape() const { return tree.shape(); }
  /// The far edges of the triangles at a vertex.
  std::span<const Edge> ring(uint32_t vertex) const {
    return std::span(rims).subspan(starts[vertex], starts[vertex + 1] - starts[vertex]);
  }

  TriangleTree tree;
  std::vector<float> areas;  ///< Scaled, and doubled.
  double area = 0;           ///< Their sum.
  std::vector<uint32_t> starts;
  std::vector<Edge> rims;
  std::vector<uint32_t> triangle_at;  ///< One for each vertex.
};

/// The largest distance from either surface to the other. It is searched for at the corners, along
/// edges, on a lattice over large faces, and more finely where the distance is large. Among
/// thousands of long slivers, whose boxes overlap, only some are searched.
///
/// `heirs` gives for each point of the source the one that it became, or `none`. That is only where
/// the search for its nearest face begins, but saves most of the time.
float largest_distance(const Sheet& source, const Sheet& reduced, std::span<const uint32_t> heirs);

}  // namespace kiln::mesh
