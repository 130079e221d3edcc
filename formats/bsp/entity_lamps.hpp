#pragma once

#include <span>
#include <vector>

#include "kiln/formats/bsp/game_start.hpp"
#include "kiln/lightmap/lamp.hpp"
#include "kiln/lightmap/lighting.hpp"

namespace kiln::bsp {

/// The light entities of Quake, GoldSrc, Quake 2 or Quake 3 that are on at the start, as their
/// compilers read them. Those let light fall off in other ways than by the square of the distance,
/// so each lamp agrees with its baked light where that shows a texture at half its brightness.
std::vector<lightmap::Lamp> entity_lamps(Game game, std::span<const Entity> entities,
                                         const lightmap::Lighting& lighting);

}  // namespace kiln::bsp
