#pragma once

#include "kiln/scene/scene.hpp"

namespace kiln::ship {

/// Turns the positions of quantized meshes into whole numbers of 16 bits, and has a new node, the
/// instances or the bind matrices undo that. A mesh stays as it is if it has too many steps, or a
/// material that depends on its scale.
void make_positions_whole(scene::Scene& model);

}  // namespace kiln::ship
