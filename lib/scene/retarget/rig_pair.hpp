#pragma once

#include <optional>

#include "kiln/scene/skeleton.hpp"

namespace kiln::scene {

/// The bones that two files share, at rest. `from` is of the source, and `to` of the target.
struct RigPair {
  /// Exporters' rounding, as a share of what is measured.
  static constexpr double noise = 1e-3;

  /// The way from a bone to its child.
  struct Limb {
    dvec3 from, to;
  };

  struct Bone {
    uint32_t node = 0;       ///< Of the source.
    uint32_t parent = none;  ///< Among the bones, if it is the same one on both sides.
    glm::dmat4 from, to;     ///< Its global matrices.
    bool is_root = false;    ///< It says where the body is, and not how long a limb is.
    /// From its parent, if that way is fixed, and long enough to measure.
    std::optional<Limb> limb;
  };

  /// `nodes` are from `match_nodes`.
  RigPair(const Scene& source, const Scene& target, std::span<const uint32_t> nodes);

  /// Of two places in the target.
  bool is_near(dvec3 a, dvec3 b) const { return distance(a, b) <= noise * size; }

  std::vector<Rank> ranks;                  ///< Of the target's nodes.
  std::vector<mat4> from, to;               ///< The global matrices of all nodes.
  std::vector<Bone> bones;                  ///< Parents first.
  std::vector<uint32_t> bone_of;            ///< For each node of the source.
  glm::dmat4 from_holder{1}, to_holder{1};  ///< The global matrices of the first bone's parents.
  double size = 0;                          ///< Of the target's bones.
};

/// Of those values that are neither zero, infinite nor NaN.
std::optional<double> median(std::vector<double> values);

}  // namespace kiln::scene
