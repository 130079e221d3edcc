#pragma once

#include "kiln/core/error.hpp"
#include "kiln/scene/scene.hpp"

// Changes to how a model is put together, none of which moves anything on the screen.
namespace kiln::scene {

/// Gives meshes that share bones one list of joints and one bind space, wherever their bind poses
/// agree. Equal vertices of two parts then go through the very same arithmetic.
void share_skins(Scene& model);

/// Adds the parts of another file. Bones that have the same name become one. For its clips, and
/// for `file`, see `join_clips`.
Warnings join(Scene& whole, Scene part, std::string_view file = {});

/// Moves a node's mesh, and the channels that morph it, to a new node without a transform.
uint32_t rehang_mesh(Scene& model, uint32_t node, uint32_t parent);

/// Puts a new node above all those that have no parent.
void add_root(Scene& model, Node root);

/// Whether any clip takes the node from its rest transform.
std::vector<bool> moving_nodes(const Scene& model);

}  // namespace kiln::scene
