#pragma once

#include <array>
#include <cstdint>
#include <glm/gtc/quaternion.hpp>

namespace kiln::fbx {

/// The axes that Euler angles turn about, first to last. The angles are in degrees.
class EulerOrder {
 public:
  /// By the file's RotationOrder. Any but the first six is XYZ.
  explicit EulerOrder(int64_t order = 0);

  glm::dquat rotation(glm::dvec3 angles) const;
  glm::dvec3 angles(glm::dquat rotation) const;

 private:
  std::array<int, 3> axes_{0, 1, 2};
};

}  // namespace kiln::fbx
