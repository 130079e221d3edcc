#pragma once

#include "kiln/core/error.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln::scene {

/// The clips of `source`, for the nodes of `target` that have the same names. The two may differ in
/// their units, in their up axes, in each bone's axes, and in what stands above the skeleton.
/// `unit` is the source's in the target's, and counts only if there is no bone to measure.
///
/// Keys keep their times and their interpolation, and between equal skeletons their bits. Only a
/// bone that takes over the motion of a node that the target lacks is sampled anew.
///
/// Throws an `invalid` error for a clip that fits no bone.
std::vector<Clip> retarget(const Scene& source, const Scene& target, double unit,
                           Warnings& warnings);

}  // namespace kiln::scene
