#pragma once

#include <map>
#include <string>
#include <vector>

#include "kiln/mesh/scene_types.hpp"
#include "kiln/scene/mend.hpp"

// A junction is a border that parts share, such as a wrist. It owns its vertices and the order in
// which they go, and neither depends on any part, so all parts that follow it stay sealed.
namespace kiln::mesh {

/// A vertex in terms that mean the same in every file.
struct NamedVertex {
  vec3 position{0};
  vec3 normal{0};  ///< Zero on a crease, where each side keeps its own.
  std::vector<std::pair<std::string, float>> weights;  ///< By bone, the strongest first.
  std::map<std::string, vec3> offsets;                 ///< By target; none is zero.
};

struct Junction {
  /// What the coordinates are relative to: "bind" for skinned parts, "scene" for rigid ones, or
  /// "node NAME" for rigid ones that an animated node carries.
  std::string space;
  bool closed = false;
  float tolerance = 0;  ///< How far a part's vertex may be from its own.
  std::vector<NamedVertex> vertices;
  /// Each moves a vertex onto its neighbour. The first, and the last of an open chain, never go.
  std::vector<Edge> collapses;
  std::vector<uint32_t> counts;  ///< Of the vertices left at each level.

  size_t edge_count() const { return vertices.size() - (closed ? 0 : 1); }
  Edge edge(uint32_t index) const {
    return {index, static_cast<uint32_t>((index + 1) % vertices.size())};
  }
};

/// Fills in `collapses` and `counts`. A level with a share r of the triangles keeps cbrt(r) of the
/// vertices, and no fewer than three. Any other line across the surface keeps about sqrt(r), but
/// its vertices may move to where they fit best.
void schedule(Junction& junction, std::span<const double> ratios);

/// Throws an `invalid` error unless the schedule can be followed.
void check_schedule(const Junction& junction, size_t levels);

}  // namespace kiln::mesh
