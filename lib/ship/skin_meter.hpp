#pragma once

#include "kiln/scene/scene.hpp"

namespace kiln::ship {

/// Tells how far a change to a clip moves the skin. Each node carries a box round the vertices that
/// it moves; no blend of bones takes a vertex farther than the corners of those boxes go. A node
/// that moves nothing has a small box too, since a game may hang something on it.
class SkinMeter {
 public:
  /// `model` must outlive the meter. `diagonal` is its size.
  SkinMeter(const scene::Scene& model, float diagonal);

  /// For each channel, the most that the skin moves if its values are off by one: a unit of length,
  /// a radian, a scale or a weight.
  std::vector<float> leverages(const scene::Clip& clip) const;

  /// The farthest that the nodes of `changed` ever put the skin from where those of `source` do.
  /// It keys nothing that `source` does not.
  float distance(const scene::Clip& source, const scene::Clip& changed) const;

 private:
  const scene::Scene& model_;
  std::vector<scene::mat4> rest_;
  std::vector<scene::Box> boxes_;  ///< In each node's space.
  /// For each mesh, how far its targets together take a vertex, in its node's space.
  std::vector<float> morph_reaches_;
};

}  // namespace kiln::ship
