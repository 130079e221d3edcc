#pragma once

#include <glm/vec3.hpp>

namespace kiln::scene {

/// From the axes of Quake and its heirs to glTF's: a quarter turn about X, which keeps the winding.
inline glm::vec3 y_up(glm::vec3 z_up) { return {z_up.x, z_up.z, -z_up.y}; }

}  // namespace kiln::scene
