#pragma once

#include <algorithm>
#include <glm/vec3.hpp>

namespace kiln {

/// Of a vector's three numbers, or a colour's channels.
template <class Number>
Number largest(const glm::vec<3, Number>& vector) {
  return std::max({vector.x, vector.y, vector.z});
}

}  // namespace kiln
