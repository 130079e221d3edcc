#pragma once

#include "kiln/scene/retarget/skeleton_fit.hpp"

namespace kiln::scene {

/// Each clip of `source`, with the channels that move the target's nodes as `fit` says. Morph
/// weights are left out.
std::vector<Clip> transfer_motion(const Scene& source, const Scene& target, const SkeletonFit& fit);

}  // namespace kiln::scene
