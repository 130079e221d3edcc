#include "kiln/scene/skeleton.hpp"

namespace kiln::scene {

Skeleton::Skeleton(const Scene& model)
    : ranks(model.nodes.size()), is_joint(model.nodes.size()), loads(model.nodes.size()) {
  const std::vector<Node>& nodes = model.nodes;
  for (const Mesh& mesh : model.meshes) {
    for (const Joint& joint : mesh.joints) is_joint[joint.node] = true;
  }
  const bool is_rigid = std::ranges::count(is_joint, true) == 0;
  std::vector<size_t> heaviest_child(nodes.size());
  for (size_t node = nodes.size(); node-- > 0;) {
    if (is_rigid) is_joint[node] = nodes[node].mesh != none;
    if (is_joint[node]) {
      ++loads[node];
      ++joint_count;
    }
    if (const uint32_t parent = nodes[node].parent; parent != none) {
      loads[parent] += loads[node];
      heaviest_child[parent] = std::max(heaviest_child[parent], loads[node]);
    }
  }
  for (size_t node = 0; node < nodes.size(); ++node) {
    const Rank above = nodes[node].parent == none ? Rank::apart : ranks[nodes[node].parent];
    if (loads[node] == 0) {
      ranks[node] = above >= Rank::bone ? Rank::attachment : Rank::apart;
    } else {
      const bool only_passes_on = above != Rank::bone && heaviest_child[node] == loads[node];
      ranks[node] = only_passes_on ? Rank::holder : Rank::bone;
    }
  }
}

std::vector<uint32_t> nearest_above(const Scene& model, std::span<const uint32_t> values) {
  std::vector<uint32_t> found(values.size(), none);
  for (size_t node = 0; node < found.size(); ++node) {
    const uint32_t parent = model.nodes[node].parent;
    if (parent != none) found[node] = values[parent] != none ? values[parent] : found[parent];
  }
  return found;
}

}  // namespace kiln::scene
