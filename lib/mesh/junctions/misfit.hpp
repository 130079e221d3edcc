#pragma once

#include <optional>

#include "kiln/mesh/junctions/fit.hpp"
#include "kiln/mesh/triangle_tree.hpp"

namespace kiln::mesh {

/// A line is near a border if their mean distance is under this share of its diagonal.
inline constexpr double near_share = 0.05;

/// How a border compares with a line that it does not fit.
struct Misfit {
  float distance = 0;  ///< The largest, from a vertex of either to the nearest of the other.
  /// So near, for the line's size, that it was meant to fit, and no mere layer over or under it.
  bool is_near = false;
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
  bool is_layer(const Junction& line, float size) const;

  const Border& border_;
  std::set<Edge> fitted_;
  TriangleTree edges_;
};

/// The closed loops of a border, in the direction of their edges and without a schedule.
std::vector<Junction> loops_of(const Border& border);

}  // namespace kiln::mesh
