#pragma once

#include <glm/gtc/quaternion.hpp>

#include "kiln/scene/geometry.hpp"

// The scene stores a rotation as x y z w, as glTF does. GLM's constructor takes w first.
namespace kiln::scene {

inline glm::quat quaternion(vec4 xyzw) { return {xyzw.w, xyzw.x, xyzw.y, xyzw.z}; }
inline vec4 components(glm::quat turn) { return {turn.x, turn.y, turn.z, turn.w}; }

}  // namespace kiln::scene
