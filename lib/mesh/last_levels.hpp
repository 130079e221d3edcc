#pragma once

#include "kiln/mesh/multi_mesh.hpp"

namespace kiln::mesh {

/// For each triangle of level 0, primitive after primitive, the last level that has what became of
/// it. With those and the pairs, `runtime::derive_next_level` gives back every level.
std::vector<uint8_t> last_levels(const MultiMesh& multi);

}  // namespace kiln::mesh
