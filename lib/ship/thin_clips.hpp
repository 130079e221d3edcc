#pragma once

#include "kiln/scene/scene.hpp"

namespace kiln::ship {

struct Thinning {
  float diagonal = 0;   ///< The model's size.
  float tolerance = 0;  ///< How far the skin may move.
  /// Whether a channel stays that only repeats its node's own value.
  bool keeps_idle_channels = false;
};

/// Rounds the clips' keys, and drops those that do not matter. Each clip keeps its length. Returns
/// the farthest that the skin has moved.
float thin_clips(scene::Scene& model, const Thinning& thinning);

}  // namespace kiln::ship
