#pragma once

#include "kiln/core/error.hpp"
#include "kiln/mesh/junctions/fit.hpp"

namespace kiln::mesh {

/// A junction in a mesh.
struct Seal {
  const Junction* junction = nullptr;
  std::vector<uint32_t> points;  ///< One for each of the junction's vertices.
};

/// Gives the mesh's vertices the junctions' own bits. A rigid mesh first moves into their space.
/// Throws an `invalid` error if they need a morph target that it lacks, or a bone that no mesh has.
std::vector<Seal> snap(Scene& model, uint32_t mesh, const Border& border, std::span<const Fit> fits,
                       Warnings& warnings);

}  // namespace kiln::mesh
