#pragma once

#include "kiln/mesh/simplify/surface.hpp"
#include "kiln/scene/pose.hpp"

namespace kiln::mesh {

/// Carries skin weights and morph offsets through a collapse, and prices what it does to the mesh
/// once that is posed or morphed, so that elbows and eyelids keep their edges.
class Deformation {
 public:
  Deformation(const Surface& surface, std::span<const SkinMatrices> poses, double pose_weight);

  /// Fills in a `vertex_row` for `position`, from the nearest point of the fan. Returns the squared
  /// distance to that point. `skin` is only room to work in.
  float blend_vertex(const Fan& fan, vec3 position, SkinBlend& skin, PointRow row) const;

  /// By how much the error of the shape is greater when deformed than at rest.
  double extra_error(const Fan& fan, PointView row) const;

  /// After the vertex has moved.
  void update(uint32_t vertex);

 private:
  const Surface& surface_;
  std::span<const SkinMatrices> poses_;
  double pose_weight_;
  std::vector<vec3> posed_;  ///< Each vertex in each pose.
  /// For each vertex, bit t % 64 is set if target t moves it. Most targets leave most alone.
  std::vector<uint64_t> morphed_by_;
};

}  // namespace kiln::mesh
