#pragma once

#include <optional>

#include "kiln/mesh/simplify/attributes.hpp"
#include "kiln/mesh/simplify/deformation.hpp"
#include "kiln/mesh/simplify/dent.hpp"
#include "kiln/mesh/simplify/rules.hpp"
#include "kiln/mesh/simplify/witnesses.hpp"

namespace kiln::mesh {

/// One step of a reduction, worked out and not yet made.
struct Collapse {
  double cost = 0;
  size_t faces = 0;  ///< How many die.
  uint32_t kept = none;
  uint32_t removed = none;
  bool moves = false;  ///< Otherwise the kept vertex and its points stay as they are.
  vec3 position{0};
};

/// What the rules say of an edge, wherever its new vertex would go.
enum class Prospect {
  open,
  tears,  ///< It would change the topology. Its whole shell may still go.
  barred,
};

/// Prices single collapses, and makes them. Copies may work at once on edges that share no face.
class Collapser {
 public:
  static constexpr double unlimited = std::numeric_limits<double>::infinity();

  Collapser(Surface& surface, Deformation& deformation, Witnesses& witnesses, bool geomorphs);

  Rules& rules() { return rules_; }

  /// Makes this the edge at hand.
  Prospect take_up(uint32_t a, uint32_t b);

  /// The best way to collapse the open edge at hand, if the rules allow any. One that costs more
  /// than `limit` is worked out only so far as to show that, and must not be made.
  std::optional<Collapse> plan(double limit);

  /// Gives the ends of the edge at hand their new values. `Surface::merge_vertices` must follow.
  void prepare(const Collapse& collapse);
  /// The same for any edge, whatever the rules say.
  void prepare_anew(const Collapse& collapse);

  /// The free vertices that stand in the way of moving one vertex onto another.
  std::vector<uint32_t> obstacles(uint32_t removed, uint32_t kept);

  /// Moves a vertex of the dent's rim, if that makes the dent much less. Returns whether it did.
  bool mend(const Dent& dent, uint32_t vertex);

 private:
  void survey();
  void try_place(vec3 position, uint32_t unmoved);
  std::optional<Collapse> plan_at(vec3 position, uint32_t unmoved, double error, double limit);

  Surface& surface_;
  Deformation& deformation_;
  Witnesses& witnesses_;
  bool geomorphs_;
  Rules rules_;
  Attributes attributes_;
  SkinBlend skin_;
  Fan fan_;
  /// The place that was last tried for the new vertex, and the end that would stay there.
  std::optional<std::pair<vec3, uint32_t>> tried_;
  // With the vertex in that place:
  Patch after_;
  std::vector<float> row_;
  float lift_ = 0;  ///< Its squared distance from the fan as that is now.
  Witnesses::Strays strays_;
};

}  // namespace kiln::mesh
