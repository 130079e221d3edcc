#include "kiln/scene/pose.hpp"

#include "kiln/scene/keys.hpp"
#include "kiln/scene/quaternion.hpp"

namespace kiln::scene {
namespace {

void apply(const Channel& channel, double time, Pose& pose) {
  channel.sample(time, channel.property == Property::weights
                           ? pose.weights[channel.node]
                           : values_of(pose.locals[channel.node], channel.property));
}

vec3 morphed(PointView row, size_t base, size_t offsets, std::span<const float> weights) {
  vec3 value = load(row, base);
  for (size_t i = 0; i < weights.size(); ++i) value += load(row, offsets + 3 * i) * weights[i];
  return value;
}

mat4 blended_matrix(PointView row, const PointFormat& format, std::span<const mat4> skin) {
  mat4 sum(0);
  for (int i = 0; i < format.influences; ++i) {
    sum += skin[static_cast<size_t>(row[format.joint(i)])] * row[format.weight(i)];
  }
  return sum;
}

Mesh posed_mesh(const Mesh& mesh, std::span<const float> weights, const SkinMatrices& skin,
                const mat4& placement) {
  const PointFormat& from = mesh.points.format();
  const PointFormat to{.uv_sets = from.uv_sets, .color_sets = from.color_sets};
  Mesh posed{mesh.name, Points(to, mesh.points.size()), mesh.primitives};
  for (size_t i = 0; i < mesh.points.size(); ++i) {
    const PointView row = mesh.points[i];
    const mat4 matrix = skin.empty() ? placement : blended_matrix(row, from, skin);
    const vec3 normal = morphed(row, from.normal(), from.normal_offset(0),
                                weights.first(from.normal_offsets ? weights.size() : 0));
    store(posed.points[i], 0,
          vec3(matrix * vec4(morphed(row, 0, PointFormat::offset(0), weights), 1)));
    store(posed.points[i], to.normal(), unit_or(vec3(matrix * vec4(normal, 0)), normal));
    std::copy(row.begin() + from.uv(0), row.begin() + from.tangent(),
              posed.points[i].begin() + to.uv(0));
  }
  return posed;
}

double unlikeness(const Pose& a, const Pose& b) {
  double sum = 0;
  for (size_t node = 0; node < a.locals.size(); ++node) {
    sum += 1 - std::abs(dot(a.locals[node].rotation, b.locals[node].rotation));
  }
  return sum;
}

/// Farthest-point sampling, starting from the rest pose.
std::vector<Pose> unlike_poses(const Scene& model, size_t count) {
  constexpr size_t budget = 48;
  std::vector<Pose> candidates;
  for (const Clip& clip : model.clips) {
    const size_t moments = std::max<size_t>(2, budget / model.clips.size());
    for (size_t i = 1; i <= moments; ++i) {
      const double share = static_cast<double>(i) / static_cast<double>(moments);
      candidates.push_back(pose_at(model, clip, clip.duration() * share));
    }
  }
  std::vector<Pose> chosen;
  std::vector<double> gaps(candidates.size(), std::numeric_limits<double>::infinity());
  for (Pose last = rest_pose(model); chosen.size() < std::min(count, candidates.size());) {
    for (size_t i = 0; i < gaps.size(); ++i) {
      gaps[i] = std::min(gaps[i], unlikeness(candidates[i], last));
    }
    last = candidates[std::ranges::max_element(gaps) - gaps.begin()];
    chosen.push_back(last);
  }
  return chosen;
}

}  // namespace

Pose rest_pose(const Scene& model) {
  Pose pose;
  for (const Node& node : model.nodes) {
    pose.locals.push_back(node.transform);
    std::vector<float>& weights = pose.weights.emplace_back();
    if (node.mesh == none) continue;
    for (const Target& target : model.meshes[node.mesh].targets) weights.push_back(target.weight);
  }
  return pose;
}

Pose pose_at(const Scene& model, const Clip& clip, double time) {
  Pose pose = rest_pose(model);
  for (const Channel& channel : clip.channels) apply(channel, time, pose);
  return pose;
}

std::vector<mat4> global_matrices(const Scene& model, const Pose& pose) {
  std::vector<mat4> globals(model.nodes.size());
  for (size_t node = 0; node < globals.size(); ++node) {
    const uint32_t parent = model.nodes[node].parent;
    const mat4 local = pose.locals[node].matrix();
    globals[node] = parent == none ? local : globals[parent] * local;
  }
  return globals;
}

SkinMatrices skin_matrices(const Mesh& mesh, std::span<const mat4> globals) {
  SkinMatrices skin;
  skin.reserve(mesh.joints.size());
  for (const Joint& joint : mesh.joints) skin.push_back(globals[joint.node] * joint.inverse_bind);
  return skin;
}

vec3 posed_position(PointView row, const PointFormat& format, std::span<const float> weights,
                    std::span<const mat4> skin) {
  const vec4 position(morphed(row, 0, PointFormat::offset(0), weights), 1);
  vec4 sum(0);
  for (int i = 0; i < format.influences && row[format.weight(i)] > 0; ++i) {
    sum += skin[static_cast<size_t>(row[format.joint(i)])] * position * row[format.weight(i)];
  }
  return format.influences > 0 ? sum : position;
}

std::vector<Mesh> posed_meshes(const Scene& model, const Pose& pose) {
  const std::vector<mat4> globals = global_matrices(model, pose);
  std::vector<Mesh> posed;
  for (size_t node = 0; node < model.nodes.size(); ++node) {
    if (model.nodes[node].mesh == none) continue;
    const Mesh& mesh = model.meshes[model.nodes[node].mesh];
    const SkinMatrices skin = skin_matrices(mesh, globals);
    for (const mat4& placement : model.nodes[node].placements()) {
      posed.push_back(posed_mesh(mesh, pose.weights[node], skin, globals[node] * placement));
    }
  }
  return posed;
}

std::vector<std::vector<mat4>> telling_poses(const Scene& model, size_t from_clips, bool flex) {
  constexpr float bend = 0.6F;  // Radians.
  std::vector<Pose> poses = unlike_poses(model, from_clips);
  for (int axis = 0; axis < 3 && flex; ++axis) {
    vec3 about(0);
    about[axis] = 1;
    for (Transform& local : poses.emplace_back(rest_pose(model)).locals) {
      local.rotation = components(quaternion(local.rotation) * angleAxis(bend, about));
    }
  }
  std::vector<std::vector<mat4>> globals;
  globals.reserve(poses.size());
  for (const Pose& pose : poses) globals.push_back(global_matrices(model, pose));
  return globals;
}

}  // namespace kiln::scene
