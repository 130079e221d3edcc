#pragma once

#include "kiln/tests/samples/packs.hpp"
#include "kiln/tests/samples/source_scenery.hpp"

// A made-up mod of the Source engine: one map, with all that it needs.
namespace kiln::samples {

/// The faces of `courtyard(4)`, a sky face above them, and last the floor of the 3D sky.
MapScene depot_faces();

/// - Static crates: prop 0 at (200, 200, 0), whose VHV file makes it 0.5 bright all over; prop 1 in
///   its second skin, lit by the sun; and prop 2 in the 3D sky. A `prop_dynamic` is a fourth.
/// - The overlay "depot/sign" on the first face, and the decal "depot/stain" on a wall.
/// - A built cubemap at (256, 256, 64), and one at (32, 32, 64) that has no file.
/// - A `sky_camera` at (5000, 0, 32) with the scale 16, and a spawn point.
MapScenery depot_scenery();

/// "maps/depot.bsp" with its sky "dusk", "models/crate.mdl", and their materials and textures.
/// Write them into a folder, or zip them with `pk3_of`.
PackFiles depot_game(const MapScene& faces = depot_faces(),
                     const MapScenery& scenery = depot_scenery());

}  // namespace kiln::samples
