#pragma once

#include "kiln/ship/extents.hpp"

namespace kiln::ship {

/// Gives each mesh the coarsest steps for positions and UVs that keep it true: no position moves
/// farther than `tolerance` in the scene, small meshes and fine triangles keep their shape, and UVs
/// have `uv_bits` across what their material uses. Meshes that share a position share their step.
void choose_grids(scene::Scene& model, const Extents& extents, float tolerance, int uv_bits);

}  // namespace kiln::ship
