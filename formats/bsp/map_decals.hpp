#pragma once

#include "kiln/formats/bsp/entities.hpp"
#include "kiln/formats/bsp/lumps.hpp"
#include "kiln/lightmap/decals.hpp"

namespace kiln::bsp {

/// The `infodecal` entities of GoldSrc or Source that show at the start, without their sizes.
std::vector<lightmap::Decal> find_decals(std::span<const Entity> entities);

/// Those of a Source map.
std::vector<lightmap::Overlay> read_overlays(Lumps& lumps);

}  // namespace kiln::bsp
