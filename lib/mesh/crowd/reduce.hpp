#pragma once

#include "kiln/mesh/crowd/colors.hpp"

namespace kiln::mesh {

/// Reduces a figure's mesh by the simplifier, whatever that does to its topology.
struct Reducer {
  std::span<const SkinMatrices> poses;
  const ColorProbe& probe;

  void by_shape(Mesh& mesh, size_t triangles) const;
  /// Over the last stretch, it also keeps edges where the source's colours meet.
  void by_shape_and_color(Mesh& mesh, size_t triangles) const;
};

/// Takes out detail that is far below the budget, down to about that many triangles, in a tenth of
/// the simplifier's time. It knows nothing of skins, so `moment` should bend the elbows.
Mesh roughed_out(const Mesh& source, const Moment& moment, size_t triangles);

}  // namespace kiln::mesh
