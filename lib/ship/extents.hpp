#pragma once

#include "kiln/scene/scene.hpp"

// How large a scene's parts are, at rest.
namespace kiln::ship {

struct Extents {
  scene::Box box;             ///< Round all that is drawn.
  float diagonal = 0;         ///< Of that.
  std::vector<float> scales;  ///< For each mesh, the most that the scene enlarges it.
};

Extents measure_extents(const scene::Scene& model);

/// The length of the longest axis.
float largest_scale(const scene::mat4& matrix);

}  // namespace kiln::ship
