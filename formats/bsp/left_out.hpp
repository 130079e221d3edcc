#pragma once

#include "kiln/formats/bsp/read_map.hpp"

namespace kiln::bsp {

/// What a player sees and the mesh lacks, for a map in `file` that was read with its mesh.
Warnings left_out_of_mesh(ByteView file, const LitMap& map);

}  // namespace kiln::bsp
