#pragma once

#include <optional>

#include "kiln/mesh/simplify/cover.hpp"
#include "kiln/mesh/simplify/witnesses.hpp"

namespace kiln::mesh {

/// Prices and removes the pieces that no collapse can make smaller.
class Shells {
 public:
  /// All of a shell's vertices shrink to one point: its first hub, or else `position`.
  struct Removal {
    double cost = 0;
    Shell shell;
    vec3 position{0};
  };

  Shells(Surface& surface, const Witnesses& witnesses, bool geomorphs)
      : surface_(surface), witnesses_(witnesses), geomorphs_(geomorphs), cover_(surface) {}

  /// For the vertex's piece, if that is small enough and not the last.
  std::optional<Removal> plan(uint32_t vertex);

  void apply(const Removal& removal);

 private:
  Surface& surface_;
  const Witnesses& witnesses_;
  bool geomorphs_;
  Cover cover_;
};

}  // namespace kiln::mesh
