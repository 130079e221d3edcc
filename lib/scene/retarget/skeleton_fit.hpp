#pragma once

#include "kiln/scene/skeleton.hpp"

namespace kiln::scene {

/// How two files store one skeleton. At any time, a matched node of the target is to be at
///
///     world * (its source's global matrix) * axes
///
/// so `world` takes up the files' units and up axes, and `axes` each bone's own.
struct SkeletonFit {
  struct Match {
    uint32_t node = none;  ///< Of the target.
    glm::dmat4 axes{1};
    /// It keeps its own place on its parent, and takes only the source's moves from there.
    bool keeps_offset = false;
  };

  glm::dmat4 world{1};
  std::vector<Match> matches;  ///< For each node of the source.
  double size = 0;             ///< Of the target's skeleton.

  // What could not be known for certain.
  bool lengths_differ = false;
  bool twists_are_guessed = false;
  bool turn_is_guessed = false;
};

/// Works it out from the rest poses, which need not be the same. `nodes` are from `match_nodes`.
/// `unit` is the source's in the target's, for a skeleton that has no bone to measure.
SkeletonFit fit_skeletons(const Scene& source, const Scene& target, std::span<const uint32_t> nodes,
                          double unit);

}  // namespace kiln::scene
