#pragma once

#include "kiln/scene/geometry.hpp"

namespace kiln::scene {

/// A scale, then a rotation, then a translation.
struct Transform {
  vec3 translation{0};
  vec4 rotation{0, 0, 0, 1};  ///< A unit quaternion, x y z w.
  vec3 scale{1};

  mat4 matrix() const;
  bool operator==(const Transform&) const = default;
};

/// The nearest transform. A mirror negates all three scales; shear is lost.
Transform decompose(const glm::dmat4& matrix);

/// Whether the axes are so far from right angles that `decompose` visibly changes the matrix.
bool has_shear(const glm::dmat4& matrix);

/// Of unit length. One that is so already keeps its bits, and zero becomes no rotation.
vec4 unit_rotation(vec4 rotation);

}  // namespace kiln::scene
