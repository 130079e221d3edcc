#pragma once

#include "kiln/mesh/simplify/surface.hpp"

namespace kiln::mesh {

/// The rules are relaxed, a step at a time, only when no collapse is left that they allow.
enum class Strictness {
  careful,
  /// Faces may turn up to a right angle and borders may touch. A closed manifold still stays one.
  loose,
  /// Anything that leaves a triangle, even at a hub.
  reckless,
};

/// Which collapses may be made.
class Rules {
 public:
  explicit Rules(const Surface& surface) : surface_(surface) {}

  Strictness strictness = Strictness::careful;

  /// Whether an end of the edge is a hub that must keep still.
  bool waits_for_hub(uint32_t a, uint32_t b) const {
    return strictness < Strictness::reckless && (surface_.is_hub(a) || surface_.is_hub(b));
  }

  /// The link condition of Dey et al., "Topology Preserving Edge Contraction", 1999, except that a
  /// hole of three edges may close.
  bool keeps_topology(const Fan& fan);

  /// Whether a free vertex may join a junction's. It may not bring it an edge to another vertex of
  /// that junction, since such a chord can stand in the way of the schedule.
  bool makes_chord(uint32_t free, uint32_t pinned);

  /// A face that would turn over or lose its area, or else null.
  const Fan::Blade* flipped_blade(const Fan& fan, vec3 position) const;

  /// Whether a face would be turned over, or nearly, halfway through the level's geomorph.
  /// Collapses that are each harmless can do that when they are played together.
  bool folds_midway(const Fan& fan, vec3 position) const;

 private:
  static bool is_open(const Fan& fan, uint32_t from, uint32_t to);
  bool makes_twin_faces(const Fan& fan) const;
  bool leaves_source(const Fan& fan, const Fan::Blade& blade, dvec3 normal) const;

  const Surface& surface_;
  std::vector<uint32_t> around_a_;
  std::vector<uint32_t> around_b_;
  std::vector<uint32_t> common_;
};

}  // namespace kiln::mesh
