#include "kiln/scene/transform.hpp"

#include "kiln/scene/quaternion.hpp"

namespace kiln::scene {
namespace {

/// An axis that is scaled to nothing has no direction, so it takes one that completes the others.
glm::dmat3 complete_axes(glm::dmat3 axes) {
  const dvec3 zero(0);
  if (axes == glm::dmat3(0)) return glm::dmat3(1);
  int first = 0;
  while (axes[first] == zero) ++first;
  dvec3& second = axes[(first + 1) % 3];
  dvec3& third = axes[(first + 2) % 3];
  if (second == zero && third == zero) {
    third = normalize(
        cross(axes[first], std::abs(axes[first].x) < 0.5 ? dvec3(1, 0, 0) : dvec3(0, 1, 0)));
  }
  if (second == zero) second = cross(third, axes[first]);
  if (third == zero) third = cross(axes[first], second);
  return axes;
}

}  // namespace

mat4 Transform::matrix() const {
  mat4 result = mat4_cast(quaternion(rotation));
  for (int axis = 0; axis < 3; ++axis) result[axis] *= scale[axis];
  result[3] = vec4(translation, 1);
  return result;
}

Transform decompose(const glm::dmat4& matrix) {
  glm::dmat3 axes(matrix);
  const double sign = determinant(axes) < 0 ? -1 : 1;
  dvec3 scale;
  for (int axis = 0; axis < 3; ++axis) {
    scale[axis] = sign * length(axes[axis]);
    if (scale[axis] != 0) axes[axis] /= scale[axis];
  }
  const glm::dquat turn = normalize(quat_cast(complete_axes(axes)));
  return {vec3(matrix[3]), components(glm::quat(turn)), vec3(scale)};
}

bool has_shear(const glm::dmat4& matrix) {
  const Transform nearest = decompose(matrix);
  const glm::dmat4 rebuilt = nearest.matrix();
  for (int axis = 0; axis < 3; ++axis) {
    if (distance(rebuilt[axis], matrix[axis]) > 1e-3 * length(dvec3(nearest.scale))) return true;
  }
  return false;
}

vec4 unit_rotation(vec4 rotation) {
  const float size = length(rotation);
  if (size == 0) return Transform().rotation;
  return std::abs(size - 1) <= 1e-6F ? rotation : rotation / size;
}

}  // namespace kiln::scene
