#include "kiln/ship/quantizer.hpp"

#include "kiln/ship/grids.hpp"
#include "kiln/ship/quantize.hpp"
#include "kiln/ship/thin_clips.hpp"

namespace kiln::ship {

using namespace scene;

Quantizer::Quantizer(Scene& model, const Precision& precision)
    : model_(model),
      precision_(precision),
      extents_(measure_extents(model)),
      poses_{global_matrices(model, rest_pose(model))},
      errors_(model.meshes.size()) {
  constexpr size_t poses_from_clips = 4;
  const bool is_rigid =
      std::ranges::all_of(model.meshes, [](const Mesh& mesh) { return mesh.joints.empty(); });
  const bool has_instances =
      std::ranges::any_of(model.nodes, [](const Node& node) { return !node.instances.empty(); });
  const float share = is_rigid && model.clips.empty() && !has_instances ? 0.8F : 0.4F;
  choose_grids(model, extents_, budget() * share, precision.uv_bits);
  if (is_rigid) return;
  for (std::vector<mat4>& pose : telling_poses(model, poses_from_clips, model.clips.empty())) {
    poses_.push_back(std::move(pose));
  }
}

void Quantizer::round(uint32_t mesh, Points& points, std::vector<vec3> junction_vertices) {
  Mesh& part = model_.meshes[mesh];
  Rounding rounding{.scale = extents_.scales[mesh],
                    .weight_tolerance = precision_.max_weight_error * diagonal(),
                    .junction_vertices = std::move(junction_vertices)};
  if (!part.joints.empty()) {
    for (const std::vector<mat4>& pose : poses_)
      rounding.poses.push_back(skin_matrices(part, pose));
  }
  errors_[mesh] = quantize(points, part.grid, rounding);
}

float Quantizer::finish() {
  float error = std::ranges::max(errors_);
  for (size_t i = 0; i < model_.nodes.size(); ++i) {
    Node& node = model_.nodes[i];
    if (node.mesh == none || node.instances.empty()) continue;
    const Mesh& mesh = model_.meshes[node.mesh];
    const Box box = mesh.points.bounds();
    const float shift = quantize_instances(node, mesh.grid, length(max(-box.low, box.high)));
    error = std::max(error, errors_[node.mesh] + shift * largest_scale(poses_.front()[i]));
  }
  const float left = std::max(budget() - error, budget() * precision_.least_clip_share);
  return error + thin_clips(model_, {diagonal(), left, precision_.keeps_idle_channels});
}

}  // namespace kiln::ship
