#pragma once

#include <optional>

#include "kiln/core/error.hpp"
#include "kiln/mesh/junctions/border.hpp"
#include "kiln/mesh/triangle_tree.hpp"

namespace kiln::mesh {

/// A junction that runs along a part's border.
struct Fit {
  const Junction* junction = nullptr;
  std::vector<uint32_t> vertices;  ///< The border's, one for each of the junction's.
};

/// The junctions of which the border has every edge.
std::vector<Fit> fit_junctions(const Border& border, std::span<const Junction> junctions);

/// How a border compares with a line that it does not fit.
struct Misfit {
  float distance = 0;    ///< The largest, from a vertex of either to the nearest of the other.
  bool is_near = false;  ///< So near, for the line's size, that it was meant to fit.
  bool opposes = false;  ///< They run opposite ways, as the borders of parts that meet do.
};

/// Compares one border with many lines.
class MisfitGauge {
 public:
  /// The border must have edges.
  MisfitGauge(const Border& border, std::span<const Fit> fits);

  /// Empty if the nearest edges of the border all lie on junctions.
  std::optional<Misfit> measure(const Junction& line) const;

 private:
  const Border& border_;
  std::set<Edge> fitted_;
  TriangleTree edges_;
};

/// The closed loops of a border, in the direction of their edges and without a schedule.
std::vector<Junction> loops_of(const Border& border);

/// A junction in a mesh.
struct Seal {
  const Junction* junction = nullptr;
  std::vector<uint32_t> points;  ///< One for each of the junction's vertices.
};

/// Gives the mesh's vertices the junctions' own bits. A rigid mesh first moves into their space.
/// Throws an `invalid` error if they need a morph target that it lacks, or a bone that no mesh has.
std::vector<Seal> snap(Model& model, uint32_t mesh, const Border& border, std::span<const Fit> fits,
                       Warnings& warnings);

}  // namespace kiln::mesh
