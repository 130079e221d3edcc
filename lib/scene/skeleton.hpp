#pragma once

#include "kiln/scene/scene.hpp"

namespace kiln::scene {

/// What a node is to a model's skeleton.
enum class Rank : uint8_t {
  apart,
  holder,     ///< Above the skeleton, as an armature is.
  bone,       ///< A joint, or a node that links joints.
  attachment  ///< Below a bone.
};

struct Skeleton {
  explicit Skeleton(const Scene& model);

  std::vector<Rank> ranks;
  /// In a model without a skin, the nodes that show meshes stand for joints.
  std::vector<bool> is_joint;
  /// How many joints each node moves, itself included.
  std::vector<size_t> loads;
  size_t joint_count = 0;
};

/// For each node, the value of its nearest ancestor that has one other than `none`.
std::vector<uint32_t> nearest_above(const Scene& model, std::span<const uint32_t> values);

/// From the space of a node's parent to the scene's.
inline mat4 parent_matrix(const Scene& model, std::span<const mat4> globals, uint32_t node) {
  const uint32_t parent = model.nodes[node].parent;
  return parent == none ? mat4(1) : globals[parent];
}

}  // namespace kiln::scene
