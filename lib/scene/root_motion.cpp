#include "kiln/scene/root_motion.hpp"

#include <glm/matrix.hpp>

#include "kiln/scene/keys.hpp"
#include "kiln/scene/pose.hpp"
#include "kiln/scene/skeleton.hpp"

namespace kiln::scene {
namespace {

vec3 level(vec3 vector) { return {vector.x, 0, vector.z}; }

void subtract_drift(const Scene& model, Clip& clip, Channel& channel, vec3 velocity) {
  hold(channel, 0);
  hold(channel, clip.duration());
  std::vector<vec3> local_velocities;
  for (const float time : channel.times) {
    const glm::dmat3 parent = glm::mat3(
        parent_matrix(model, global_matrices(model, pose_at(model, clip, time)), channel.node));
    local_velocities.emplace_back(
        std::isnormal(determinant(parent)) ? inverse(parent) * dvec3(velocity) : dvec3(0));
  }
  const auto subtract = [](PointRow values, size_t at, vec3 amount) {
    store(values, at, load(values, at) - amount);
  };
  for (size_t key = 0; key < channel.times.size(); ++key) {
    subtract(channel.values, 3 * key, local_velocities[key] * channel.times[key]);
    if (channel.slopes.empty()) continue;
    subtract(channel.slopes, 6 * key, local_velocities[key]);
    subtract(channel.slopes, 6 * key + 3, local_velocities[key]);
  }
}

vec3 remove_travel(const Scene& model, const Skeleton& skeleton, Clip& clip) {
  const float duration = clip.duration();
  const Pose first = pose_at(model, clip, 0);
  const Pose last = pose_at(model, clip, duration);
  const std::vector<mat4> start = global_matrices(model, first);
  const std::vector<mat4> end = global_matrices(model, last);
  Box box;
  for (const mat4& matrix : start) box.add(matrix[3]);
  const auto travel = [&](size_t node) { return level(end[node][3] - start[node][3]); };
  // By its own keys, and not by being carried.
  const auto travels = [&](uint32_t node) {
    const vec3 step = last.locals[node].translation - first.locals[node].translation;
    return length(level(parent_matrix(model, end, node) * vec4(step, 0))) > 1e-5F * box.diagonal();
  };
  uint32_t root = 0;
  while (root < end.size() && (2 * skeleton.loads[root] <= skeleton.joint_count || !travels(root)))
    ++root;
  if (root == end.size()) return vec3(0);

  const vec3 way = travel(root);
  std::vector<bool> is_held(end.size());
  for (uint32_t node = 0; node < end.size(); ++node) {
    const uint32_t parent = model.nodes[node].parent;
    is_held[node] = parent != none && is_held[parent];
    // Feet and props that are keyed beside the root go along with it.
    if (is_held[node] || !travels(node) || 2 * dot(travel(node), way) < length2(way)) continue;
    is_held[node] = true;
    for (Channel& channel : clip.channels) {
      if (channel.node != node || channel.property != Property::translation) continue;
      subtract_drift(model, clip, channel, way / duration);
    }
  }
  return way / duration + 0.0F;
}

}  // namespace

std::vector<vec3> remove_travel(Scene& model) {
  const Skeleton skeleton(model);
  std::vector<vec3> velocities;
  velocities.reserve(model.clips.size());
  for (Clip& clip : model.clips) velocities.push_back(remove_travel(model, skeleton, clip));
  return velocities;
}

}  // namespace kiln::scene
