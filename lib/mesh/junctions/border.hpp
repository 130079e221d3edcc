#pragma once

#include <set>

#include "kiln/mesh/junctions/junction.hpp"

namespace kiln::mesh {

/// The open edges of one part, in the space where it can meet others.
struct Border {
  std::string part;  ///< As messages name it, in quotes.
  std::string space;
  float tolerance = 0;
  std::set<std::string> targets;  ///< All that the part has.
  std::vector<NamedVertex> vertices;
  std::vector<Edge> edges;

  std::vector<uint32_t> points;  ///< The first point of each vertex, in the mesh.
  std::vector<Edge> welds;       ///< The mesh's hairline cracks, which count as closed.
  uint32_t node = none;          ///< The one that shows the part.
  /// For a rigid part, the node that `space` is relative to, if any, and the way there.
  uint32_t anchor = none;
  mat4 placement{1};
};

/// One for each mesh. That of a mesh which several nodes show is empty, as it is in no one place.
/// A `tolerance` of 0 stands for 1e-5 of the model's size.
std::vector<Border> survey_borders(const Scene& model, float tolerance);

/// Cuts a graph into the runs between the vertices that are pinned or have other than two edges.
/// Each run starts and turns at its lowest index. A closed one ends with its first vertex again.
std::vector<std::vector<uint32_t>> trace_runs(std::span<const Edge> edges,
                                              const std::vector<bool>& pinned);

}  // namespace kiln::mesh
