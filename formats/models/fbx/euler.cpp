#include "kiln/formats/models/fbx/euler.hpp"

#include <cmath>

namespace kiln::fbx {

EulerOrder::EulerOrder(int64_t order) {
  constexpr std::array<std::array<int, 3>, 6> orders{
      {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}};
  if (order >= 0 && order < std::ssize(orders)) axes_ = orders[order];
}

glm::dquat EulerOrder::rotation(glm::dvec3 angles) const {
  glm::dquat whole(1, 0, 0, 0);
  for (const int axis : axes_) {
    if (angles[axis] == 0) continue;
    glm::dvec3 about(0);
    about[axis] = 1;
    whole = angleAxis(glm::radians(angles[axis]), about) * whole;
  }
  return whole;
}

// Shoemake, "Euler angle conversion", Graphics Gems IV.
glm::dvec3 EulerOrder::angles(glm::dquat rotation) const {
  const auto [i, j, k] = axes_;
  const glm::dmat3 matrix = mat3_cast(rotation);
  const double cosine = std::hypot(matrix[i][i], matrix[i][j]);
  const bool is_locked = cosine < 1e-9;
  glm::dvec3 radians(0);
  radians[i] =
      is_locked ? std::atan2(-matrix[k][j], matrix[j][j]) : std::atan2(matrix[j][k], matrix[k][k]);
  radians[j] = std::atan2(-matrix[i][k], cosine);
  radians[k] = is_locked ? 0 : std::atan2(matrix[i][j], matrix[i][i]);
  return degrees(j == (i + 1) % 3 ? radians : -radians);
}

}  // namespace kiln::fbx
