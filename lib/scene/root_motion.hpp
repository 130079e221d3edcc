#pragma once

#include "kiln/scene/scene.hpp"

namespace kiln::scene {

/// Makes every clip end where it began on the ground, and returns the velocity that each has lost,
/// in the scene's units a second. Only that steady drift goes: sway, height and turns stay, so a
/// model that is moved at the velocity does just what the clip did.
///
/// The root is the highest node that travels and carries most of the skeleton.
std::vector<vec3> remove_travel(Scene& model);

}  // namespace kiln::scene
