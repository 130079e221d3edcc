#pragma once

#include "kiln/tests/samples/packs.hpp"

namespace kiln::samples {

/// A Source map that is meant to be looked at: a court with colonnades and a pool, in low sunlight.
/// It is "maps/cloister.bsp", with its materials, its textures and its sky.
PackFiles cloister_game();

}  // namespace kiln::samples
