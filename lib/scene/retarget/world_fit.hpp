#pragma once

#include "kiln/scene/retarget/rig_pair.hpp"

namespace kiln::scene {

/// From the scene's space in one file to that in another, as far as their skeletons tell.
struct WorldFit {
  double scale = 1;
  glm::dmat3 turn{1};
  dvec3 shift{0};
  bool is_one_pose = false;  ///< Whether the joints stand alike at rest.

  glm::dmat4 matrix() const;
};

/// `unit` is the source's in the target's, for a skeleton that has no bone to measure.
WorldFit fit_worlds(const RigPair& pair, const Scene& source, double unit);

/// Whether a matrix only scales, and swaps or negates axes, as changes of convention do.
bool keeps_to_axes(const glm::dmat3& matrix);

}  // namespace kiln::scene
