#include "kiln/scene/retarget/rig_pair.hpp"

#include <cmath>

#include "kiln/scene/pose.hpp"

namespace kiln::scene {
namespace {

/// Whether any clip slides the node about, so that its offset at rest says little.
std::vector<bool> sliding_nodes(const Scene& model) {
  std::vector<bool> slides(model.nodes.size());
  for (const Clip& clip : model.clips) {
    for (const Channel& channel : clip.channels) {
      if (channel.property != Property::translation) continue;
      Box box;
      for (size_t key = 0; key < channel.times.size(); ++key) box.add(load(channel.value(key), 0));
      if (box.diagonal() > RigPair::noise * length(box.center())) slides[channel.node] = true;
    }
  }
  return slides;
}

}  // namespace

RigPair::RigPair(const Scene& source, const Scene& target, std::span<const uint32_t> nodes)
    : ranks(Skeleton(target).ranks),
      from(global_matrices(source, rest_pose(source))),
      to(global_matrices(target, rest_pose(target))),
      bone_of(nodes.size(), none) {
  std::vector<uint32_t> bone_in_target(to.size(), none);
  Box box;
  for (uint32_t node = 0; node < nodes.size(); ++node) {
    if (nodes[node] == none || ranks[nodes[node]] != Rank::bone) continue;
    bone_of[node] = bone_in_target[nodes[node]] = bones.size();
    bones.push_back({node, none, from[node], to[nodes[node]]});
    box.add(to[nodes[node]][3]);
  }
  if (bones.empty()) return;
  size = box.diagonal();
  from_holder = parent_matrix(source, from, bones[0].node);
  to_holder = parent_matrix(target, to, nodes[bones[0].node]);

  const std::vector<uint32_t> above = nearest_above(source, bone_of);
  const std::vector<uint32_t> above_in_target = nearest_above(target, bone_in_target);
  const std::vector<bool> slides = sliding_nodes(source);
  for (Bone& bone : bones) {
    if (above[bone.node] == above_in_target[nodes[bone.node]]) bone.parent = above[bone.node];
    bone.is_root = bone.parent == none;
    if (bone.is_root) continue;
    const Bone& parent = bones[bone.parent];
    // The hips may hang from a bone that stays on the ground.
    bone.is_root = parent.is_root && is_near(parent.to[3], to_holder[3]);
    const Limb limb{bone.from[3] - parent.from[3], bone.to[3] - parent.to[3]};
    if (!slides[bone.node] && limb.from != dvec3(0) && !is_near(limb.to, dvec3(0)))
      bone.limb = limb;
  }
}

std::optional<double> median(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isnormal(value); });
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace kiln::scene
