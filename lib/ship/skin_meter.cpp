#include "kiln/ship/skin_meter.hpp"

#include "kiln/scene/keys.hpp"
#include "kiln/scene/pose.hpp"
#include "kiln/ship/extents.hpp"

namespace kiln::ship {
namespace {

using namespace scene;

vec3 corner_of(const Box& box, int corner) {
  return mix(box.low, box.high, glm::bvec3(corner & 1, corner & 2, corner & 4));
}

/// The squared length of the longest vector that `matrix` makes of a corner.
float farthest_corner(const mat4& matrix, const Box& box) {
  const vec3 size = box.high - box.low;
  std::array<vec3, 8> corners{vec3(matrix * vec4(box.low, 1))};
  for (int axis = 0, known = 1; axis < 3; ++axis, known *= 2) {
    const vec3 edge = vec3(matrix[axis]) * size[axis];
    for (int i = 0; i < known; ++i) corners[known + i] = corners[i] + edge;
  }
  float farthest = 0;
  for (const vec3 corner : corners) farthest = std::max(farthest, length2(corner));
  return farthest;
}

float morph_reach(const Points& points) {
  float reach = 0;
  for (size_t i = 0, count = points.format().targets > 0 ? points.size() : 0; i < count; ++i) {
    // The errors of several weights are independent, so their squares add.
    const PointView offsets = points[i].subspan(3, 3 * points.format().targets);
    reach =
        std::max(reach, std::inner_product(offsets.begin(), offsets.end(), offsets.begin(), 0.0F));
  }
  return std::sqrt(reach);
}

float largest_magnitude(std::span<const float> values) {
  float largest = 0;
  for (const float value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

/// Plays a clip on the nodes that it moves.
class Player {
 public:
  Player(const Scene& model, const Clip& clip, std::span<const uint32_t> nodes,
         std::vector<mat4> rest)
      : model_(model), nodes_(nodes), locals_(model.nodes.size()), globals_(std::move(rest)) {
    for (const uint32_t node : nodes) locals_[node] = model.nodes[node].transform;
    for (const Channel& channel : clip.channels) {
      if (channel.property == Property::weights) continue;
      apply(channel, 0);
      const auto values = std::span(channel.values);
      const bool is_still = channel.slopes.empty() &&
                            std::ranges::equal(values.subspan(channel.width()),
                                               values.first(values.size() - channel.width()));
      if (!is_still) moving_.push_back(&channel);
    }
  }

  const std::vector<mat4>& globals_at(float time) {
    for (const Channel* channel : moving_) apply(*channel, time);
    for (const uint32_t node : nodes_) {
      const uint32_t parent = model_.nodes[node].parent;
      const mat4 local = locals_[node].matrix();
      globals_[node] = parent == none ? local : globals_[parent] * local;
    }
    return globals_;
  }

 private:
  void apply(const Channel& channel, float time) {
    channel.sample(time, values_of(locals_[channel.node], channel.property));
  }

  const Scene& model_;
  std::span<const uint32_t> nodes_;
  std::vector<const Channel*> moving_;
  std::vector<Transform> locals_;
  std::vector<mat4> globals_;
};

/// If every channel has times of its own, all of them would cost the square of the clip's size.
std::vector<float> telling_times(const Clip& clip) {
  std::vector<float> times = sample_times(clip);
  size_t most = 256;
  for (const Channel& channel : clip.channels) most = std::max(most, 2 * channel.times.size());
  if (times.size() <= most) return times;
  for (size_t i = 0; i < most; ++i) times[i] = times[i * (times.size() - 1) / (most - 1)];
  times.resize(most);
  return times;
}

}  // namespace

SkinMeter::SkinMeter(const Scene& model, float diagonal)
    : model_(model), rest_(global_matrices(model, rest_pose(model))), boxes_(model.nodes.size()) {
  constexpr float least_share = 0.05F;
  std::vector<Box> bounds;
  for (const Mesh& mesh : model.meshes) {
    const PointFormat& format = mesh.points.format();
    bounds.push_back(mesh.points.bounds());
    morph_reaches_.push_back(morph_reach(mesh.points));
    for (size_t i = 0, count = mesh.joints.empty() ? 0 : mesh.points.size(); i < count; ++i) {
      const PointView row = mesh.points[i];
      for (int k = 0; k < format.influences && row[format.weight(k)] > 0; ++k) {
        const Joint& joint = mesh.joints[static_cast<size_t>(row[format.joint(k)])];
        boxes_[joint.node].add(joint.inverse_bind * vec4(load(row, 0), 1));
      }
    }
  }
  for (size_t i = 0; i < boxes_.size(); ++i) {
    const Node& node = model.nodes[i];
    if (node.mesh != none && model.meshes[node.mesh].joints.empty()) {
      for (const mat4& placement : node.placements()) {
        for (int corner = 0; corner < 8; ++corner) {
          boxes_[i].add(placement * vec4(corner_of(bounds[node.mesh], corner), 1));
        }
      }
    }
    // A camera or a lamp acts on the whole scene.
    const float radius = diagonal * (node.camera || node.light ? 0.5F : least_share);
    const float scale = largest_scale(rest_[i]);
    for (const float side : {-radius, radius}) boxes_[i].add(vec3(scale > 0 ? side / scale : 0));
  }
}

std::vector<float> SkinMeter::leverages(const Clip& clip) const {
  // The most that each node ever stands off its parent, and is scaled.
  const size_t count = model_.nodes.size();
  std::vector<float> offsets(count);
  std::vector<float> scales(count);
  for (size_t node = 0; node < count; ++node) {
    offsets[node] = length(model_.nodes[node].transform.translation);
    scales[node] = largest_magnitude({&model_.nodes[node].transform.scale.x, 3});
  }
  for (const Channel& channel : clip.channels) {
    if (channel.property == Property::scale)
      scales[channel.node] = largest_magnitude(channel.values);
    if (channel.property != Property::translation) continue;
    for (size_t key = 0; key < channel.times.size(); ++key) {
      offsets[channel.node] = std::max(offsets[channel.node], length(load(channel.value(key), 0)));
    }
  }
  std::vector<float> reaches(count);  // Of all that hangs on a node, in its own space.
  for (size_t node = count; node-- > 0;) {
    const vec3 far = max(abs(boxes_[node].low), abs(boxes_[node].high));
    reaches[node] = std::max(reaches[node], length(far));
    if (const uint32_t parent = model_.nodes[node].parent; parent != none) {
      reaches[parent] = std::max(reaches[parent], offsets[node] + scales[node] * reaches[node]);
    }
  }
  std::vector<float> outer_scales(count, 1);  // From a node's parent to the scene.
  for (size_t node = 0; node < count; ++node) {
    const uint32_t parent = model_.nodes[node].parent;
    if (parent != none) outer_scales[node] = outer_scales[parent] * scales[parent];
  }
  const auto leverage = [&](const Channel& channel) {
    const uint32_t node = channel.node;
    if (channel.property == Property::translation) return outer_scales[node];
    if (channel.property == Property::scale) return outer_scales[node] * reaches[node];
    const float scale = outer_scales[node] * scales[node];
    if (channel.property == Property::rotation) return scale * reaches[node];
    const uint32_t mesh = model_.nodes[node].mesh;
    const std::vector<Joint>& joints = model_.meshes[mesh].joints;
    return morph_reaches_[mesh] *
           (joints.empty() ? scale : largest_scale(rest_[joints[0].node] * joints[0].inverse_bind));
  };
  std::vector<float> result(clip.channels.size());
  std::ranges::transform(clip.channels, result.begin(), leverage);
  return result;
}

float SkinMeter::distance(const Clip& source, const Clip& changed) const {
  std::vector<bool> moves(model_.nodes.size());
  for (const Channel& channel : source.channels) {
    if (channel.property != Property::weights) moves[channel.node] = true;
  }
  std::vector<uint32_t> nodes;
  for (uint32_t node = 0; node < moves.size(); ++node) {
    const uint32_t parent = model_.nodes[node].parent;
    if (parent != none && moves[parent]) moves[node] = true;
    if (moves[node]) nodes.push_back(node);
  }
  Player first(model_, source, nodes, rest_);
  Player second(model_, changed, nodes, rest_);
  float farthest = 0;
  for (const float time : telling_times(source)) {
    const std::vector<mat4>& wanted = first.globals_at(time);
    const std::vector<mat4>& found = second.globals_at(time);
    for (const uint32_t node : nodes) {
      farthest = std::max(farthest, farthest_corner(found[node] - wanted[node], boxes_[node]));
    }
  }
  return std::sqrt(farthest);
}

}  // namespace kiln::ship
