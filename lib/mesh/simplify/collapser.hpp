#pragma once

#include <optional>

#include "kiln/mesh/simplify/attributes.hpp"
#include "kiln/mesh/simplify/cover.hpp"
#include "kiln/mesh/simplify/deformation.hpp"
#include "kiln/mesh/simplify/dent.hpp"
#include "kiln/mesh/simplify/rules.hpp"
#include "kiln/mesh/simplify/witnesses.hpp"

namespace kiln::mesh {

/// How the reduced mesh will be shown.
struct Purpose {
  std::span<const SkinMatrices> poses;  ///< They must keep the mesh's size.
  double pose_weight = 1;               ///< Of the mean error over the poses, against that at rest.
  bool geomorphs = false;  ///< Faces should not fold while a level's collapses are played together.
};

/// One step of a reduction, worked out and not yet made.
struct Collapse {
  double cost = 0;
  size_t faces = 0;  ///< How many die.
  uint32_t kept = none;
  uint32_t removed = none;
  bool moves = false;  ///< Otherwise the kept vertex and its points stay as they are.
  vec3 position{0};
  std::vector<uint32_t> shell;  ///< If not empty, all of these shrink to one point instead.
};

/// Prices single collapses, and makes them.
class Collapser {
 public:
  Collapser(Surface& surface, const Purpose& purpose);

  Rules& rules() { return rules_; }

  /// The error in shape alone, which is quick, and seldom more than the whole cost.
  double estimate(uint32_t a, uint32_t b);

  /// The best way to collapse the edge, if the rules allow any.
  std::optional<Collapse> plan(uint32_t a, uint32_t b);

  /// The free vertices that stand in the way of moving one vertex onto another.
  std::vector<uint32_t> obstacles(uint32_t removed, uint32_t kept);

  void apply(const Collapse& collapse);

  /// Moves a vertex of the dent's rim, if that makes the dent much less. Returns whether it did.
  bool mend(const Dent& dent, uint32_t vertex);

 private:
  std::optional<Collapse> plan_shell(uint32_t vertex);
  std::optional<Collapse> plan_at(vec3 position, uint32_t unmoved, double error);
  double stray_cost(double distance2) const;

  Surface& surface_;
  bool geomorphs_;
  Rules rules_;
  Attributes attributes_;
  Deformation deformation_;
  Witnesses witnesses_;
  Cover cover_;
  Fan fan_;
  std::vector<float> row_;
};

}  // namespace kiln::mesh
