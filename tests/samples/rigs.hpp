#pragma once

#include "kiln/scene/scene.hpp"

// One character and its clips, as different exporters would store them.
namespace kiln::samples {

/// `character`, whose "Walk" also travels by `way` in its one second, with a sway and a bob.
scene::Scene walker(scene::vec3 way);

/// Its nodes and those of its clips that are named, without meshes or morph keys.
scene::Scene clips_of(scene::Scene model, const std::vector<std::string>& names = {"Walk"});

struct RigStyle {
  std::string prefix;         ///< Of every bone's name.
  scene::Transform world;     ///< Moves everything: another unit, or another up axis.
  scene::Transform armature;  ///< Of node 0. The bones make up for it.
  float bone_scale = 1;       ///< Of the space inside each bone, as seen in the scene.
  bool turns_axes = false;    ///< Gives every bone axes of its own.
};

/// The same motion in other matrices. Every bone gets keys of all three kinds, 100 to a second.
scene::Scene restyled(const scene::Scene& model, const RigStyle& style);

/// With its nodes resting as they stand in its first clip at that time.
scene::Scene resting_at(scene::Scene model, double time);

}  // namespace kiln::samples
