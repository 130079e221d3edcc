#pragma once

#include "kiln/scene/scene.hpp"

namespace kiln::scene {

/// The ordinary faults of real files, counted.
struct Repairs {
  size_t degenerate_triangles = 0;
  size_t duplicate_triangles = 0;
  size_t non_manifold_edges = 0;  ///< These stay.
  size_t missing_normals = 0;
  size_t unnormalized_weights = 0;
  size_t unweighted_points = 0;
};

/// Drops triangles that draw nothing or that repeat another, makes the normals that are zero,
/// merges points that are equal in every bit, and drops those that are unused.
void mend(Mesh& mesh, Repairs& repairs);

struct Edge {
  uint32_t from = 0;
  uint32_t to = 0;

  auto operator<=>(const Edge&) const = default;
};

/// The edges that only one triangle and its copies have, in the direction of each. A vertex goes by
/// its first point.
std::vector<Edge> border_edges(const Mesh& mesh);
/// The same, where `vertices` gives for each point the one that its vertex goes by.
std::vector<Edge> border_edges(const Mesh& mesh, const std::vector<uint32_t>& vertices);

}  // namespace kiln::scene
