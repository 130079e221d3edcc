#pragma once

#include "kiln/scene/scene.hpp"

namespace kiln::scene {

/// The state of every node of a model.
struct Pose {
  std::vector<Transform> locals;
  std::vector<std::vector<float>> weights;  ///< Of the targets of each node's mesh.
};

Pose rest_pose(const Scene& model);

/// Before its first key and after its last, a channel holds still.
Pose pose_at(const Scene& model, const Clip& clip, double time);

/// From each node's space to the scene's.
std::vector<mat4> global_matrices(const Scene& model, const Pose& pose);

/// For each joint, from the mesh's space to the scene's.
using SkinMatrices = std::vector<mat4>;

SkinMatrices skin_matrices(const Mesh& mesh, std::span<const mat4> globals);

/// Where a vertex goes: morphed by `weights`, which may be empty, and then skinned.
vec3 posed_position(PointView row, const PointFormat& format, std::span<const float> weights,
                    std::span<const mat4> skin);

/// The meshes as the nodes show them, in the scene's space, without skins or targets.
std::vector<Mesh> posed_meshes(const Scene& model, const Pose& pose);

/// A few poses that stand for all that a skeleton does, as `global_matrices`: the most unlike ones
/// of its clips, and with `flex` a bend of every joint about each axis, for clips yet to be made.
std::vector<std::vector<mat4>> telling_poses(const Scene& model, size_t from_clips, bool flex);

}  // namespace kiln::scene
