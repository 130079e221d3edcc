#pragma once

#include <glm/vec3.hpp>

namespace kiln::samples {

// The axes of a map.
inline const glm::vec3 east(1, 0, 0);
inline const glm::vec3 north(0, 1, 0);
inline const glm::vec3 up(0, 0, 1);

}  // namespace kiln::samples
