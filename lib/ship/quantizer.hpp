#pragma once

#include "kiln/scene/pose.hpp"
#include "kiln/ship/extents.hpp"

namespace kiln::ship {

struct Precision {
  /// How far the posed surface may move, as a share of the model's diagonal.
  float max_error = 0;
  /// The same for the cheaper weights of 8 bits alone, whose error mostly slides along the skin.
  float max_weight_error = 0;
  /// What the clips get of `max_error`, however much the weights have taken.
  float least_clip_share = 0;
  int uv_bits = 12;
  bool keeps_idle_channels = false;
};

/// Rounds a whole scene within one budget of error. Positions get a part of it, the larger if
/// nothing moves, and the clips what the meshes leave.
///
///     Quantizer quantizer(model, precision);
///     for (uint32_t i = 0; i < model.meshes.size(); ++i) quantizer.round(i,
///     model.meshes[i].points); const float error = quantizer.finish();
class Quantizer {
 public:
  /// Gives the meshes their grids. `model` must outlive the quantizer.
  Quantizer(scene::Scene& model, const Precision& precision);

  /// Rounds the points that stand for a mesh: its own, or those of all its levels of detail. May be
  /// called for several meshes at once. For `junction_vertices`, see `Rounding`.
  void round(uint32_t mesh, scene::Points& points, std::vector<scene::vec3> junction_vertices = {});

  /// Rounds instances and thins the clips. Returns the farthest that all this moves a vertex.
  float finish();

  float diagonal() const { return extents_.diagonal; }

 private:
  float budget() const { return precision_.max_error * diagonal(); }

  scene::Scene& model_;
  Precision precision_;
  Extents extents_;
  std::vector<std::vector<scene::mat4>> poses_;  ///< Of all nodes, at rest first.
  std::vector<float> errors_;                    ///< Of each mesh.
};

}  // namespace kiln::ship
