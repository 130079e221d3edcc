#include "kiln/ship/extents.hpp"

#include "kiln/scene/pose.hpp"

namespace kiln::ship {
namespace {

using namespace scene;

/// The points that lie farthest along each axis, either way. They stand for a rigid mesh, however
/// often it is drawn.
std::array<vec3, 6> extremes_of(const Points& points) {
  std::array<vec3, 6> extremes{};
  extremes.fill(points.position(0));
  for (size_t i = 0, count = points.size(); i < count; ++i) {
    const vec3 position = points.position(i);
    for (int axis = 0; axis < 3; ++axis) {
      if (position[axis] < extremes[axis][axis]) extremes[axis] = position;
      if (position[axis] > extremes[axis + 3][axis]) extremes[axis + 3] = position;
    }
  }
  return extremes;
}

}  // namespace

float largest_scale(const mat4& matrix) {
  return std::sqrt(
      std::max({length2(vec3(matrix[0])), length2(vec3(matrix[1])), length2(vec3(matrix[2]))}));
}

Extents measure_extents(const Scene& model) {
  const std::vector<mat4> globals = global_matrices(model, rest_pose(model));
  Extents extents{.scales = std::vector<float>(model.meshes.size())};
  Box& box = extents.box;
  std::vector<std::array<vec3, 6>> extremes(model.meshes.size());
  for (size_t i = 0; i < model.meshes.size(); ++i) {
    const Mesh& mesh = model.meshes[i];
    if (mesh.joints.empty()) {
      extremes[i] = extremes_of(mesh.points);
      continue;
    }
    const SkinMatrices skin = skin_matrices(mesh, globals);
    for (size_t point = 0, count = mesh.points.size(); point < count; ++point) {
      box.add(posed_position(mesh.points[point], mesh.points.format(), {}, skin));
    }
    extents.scales[i] = largest_scale(std::ranges::max(skin, {}, largest_scale));
  }
  for (size_t node = 0; node < model.nodes.size(); ++node) {
    const uint32_t mesh = model.nodes[node].mesh;
    if (mesh == none || !model.meshes[mesh].joints.empty()) continue;
    for (const mat4& placement : model.nodes[node].placements()) {
      const mat4 matrix = globals[node] * placement;
      for (const vec3 extreme : extremes[mesh]) box.add(matrix * vec4(extreme, 1));
      extents.scales[mesh] = std::max(extents.scales[mesh], largest_scale(matrix));
    }
  }
  extents.diagonal = box.diagonal();
  return extents;
}

}  // namespace kiln::ship
