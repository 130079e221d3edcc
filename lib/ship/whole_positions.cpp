#include "kiln/ship/whole_positions.hpp"

#include <optional>

#include "kiln/core/largest.hpp"
#include "kiln/scene/assemble.hpp"
#include "kiln/scene/rounding.hpp"

namespace kiln::ship {
namespace {

using namespace scene;

/// A volume's thickness is in the mesh's units.
bool has_volume(const Scene& model, Mesh& mesh) {
  bool found = false;
  for (Primitive& primitive : mesh.primitives) {
    for_each_material_index(primitive, [&](uint32_t material) {
      const Json& extensions = model.materials[material].passthrough.extensions;
      found =
          found || (!extensions.is_null() && extensions.find("KHR_materials_volume") != nullptr);
    });
  }
  return found;
}

/// Those of one skin go together, so that they keep one set of bind matrices.
std::vector<std::vector<uint32_t>> groups_of(const std::vector<Mesh>& meshes) {
  std::vector<std::vector<uint32_t>> groups;
  std::vector<size_t> skinned;
  for (uint32_t i = 0; i < meshes.size(); ++i) {
    const auto same = std::ranges::find_if(skinned, [&](size_t group) {
      return meshes[groups[group].front()].joints == meshes[i].joints;
    });
    if (same != skinned.end()) {
      groups[*same].push_back(i);
      continue;
    }
    if (!meshes[i].joints.empty()) skinned.push_back(groups.size());
    groups.push_back({i});
  }
  return groups;
}

/// From whole numbers to the space of the group's meshes.
std::optional<Transform> frame_for(Scene& model, std::span<const uint32_t> group) {
  constexpr float most_steps = 0x7FFF;
  Box box;
  float step = std::numeric_limits<float>::infinity();
  for (const uint32_t index : group) {
    Mesh& mesh = model.meshes[index];
    if (has_volume(model, mesh)) return std::nullopt;
    const Box own = mesh.points.bounds();
    box.add(own.low);
    box.add(own.high);
    step = std::min(step, mesh.grid.position);
  }
  const auto fits_about = [&](vec3 origin) {
    return largest(max(box.high - origin, origin - box.low)) <= most_steps * step;
  };
  // Meshes that touch keep the very same arithmetic if none needs an offset.
  vec3 origin(0);
  if (!fits_about(origin)) {
    for (int axis = 0; axis < 3; ++axis) origin[axis] = round_to(box.center()[axis], step);
  }
  if (!fits_about(origin)) return std::nullopt;
  return Transform{.translation = origin, .scale = vec3(step)};
}

void move_into(const Transform& frame, Mesh& mesh) {
  const float step = frame.scale.x;
  const PointFormat& format = mesh.points.format();
  for (size_t i = 0, count = mesh.points.size(); i < count; ++i) {
    const PointRow row = mesh.points[i];
    store(row, 0, load(row, 0) - frame.translation);
    for (float& value : row.first(format.joint(0))) value /= step;
  }
  for (Joint& joint : mesh.joints) joint.inverse_bind *= frame.matrix();
  mesh.grid.position = 1;
}

}  // namespace

void make_positions_whole(Scene& model) {
  std::vector<std::optional<Transform>> frames(model.meshes.size());
  for (const std::vector<uint32_t>& group : groups_of(model.meshes)) {
    const std::optional<Transform> frame = frame_for(model, group);
    if (!frame) continue;
    for (const uint32_t mesh : group) {
      move_into(*frame, model.meshes[mesh]);
      if (model.meshes[mesh].joints.empty()) frames[mesh] = frame;
    }
  }
  for (uint32_t node = 0, count = model.nodes.size(); node < count; ++node) {
    if (model.nodes[node].mesh == none) continue;
    const std::optional<Transform>& frame = frames[model.nodes[node].mesh];
    if (!frame) continue;
    for (Transform& instance : model.nodes[node].instances) {
      instance.translation = instance.matrix() * vec4(frame->translation, 1);
      instance.scale *= frame->scale;
    }
    if (!model.nodes[node].instances.empty()) continue;
    // The named node keeps its own transform, which a game may set.
    const uint32_t holder = rehang_mesh(model, node, node);
    model.nodes[holder].transform = *frame;
    model.nodes[holder].name.clear();
  }
}

}  // namespace kiln::ship
