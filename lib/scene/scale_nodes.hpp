#pragma once

#include "kiln/core/error.hpp"
#include "kiln/scene/scene.hpp"

// In glTF a node's children all take its scale. A bone whose children must not is therefore two
// nodes: one that moves and turns, and a child of that which scales, and carries the skin.
namespace kiln::scene {

/// What the second node's name has after the bone's.
inline constexpr std::string_view scale_node_ending = " scale";

/// An importer splits only the bones that need it in its file, so two files of one skeleton may
/// differ. This splits each where the other is split, and moves nothing. It warns of a bone that is
/// scaled at rest, which is left as it is.
Warnings share_scale_nodes(Scene& a, Scene& b);

}  // namespace kiln::scene
