#pragma once

#include "kiln/mesh/junctions/border.hpp"

namespace kiln::mesh {

/// A junction that runs along a part's border.
struct Fit {
  const Junction* junction = nullptr;
  std::vector<uint32_t> vertices;  ///< The border's, one for each of the junction's.
};

/// The junctions of which the border has every edge.
std::vector<Fit> fit_junctions(const Border& border, std::span<const Junction> junctions);

}  // namespace kiln::mesh
