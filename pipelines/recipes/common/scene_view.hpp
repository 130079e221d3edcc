#pragma once

#include "kiln/core/image.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln {

/// Whether the scene is a map, which is to be seen from within.
bool is_map_scene(const scene::Scene& model);

/// Through its first camera, or else from its middle. A picture that Kiln cannot decode is gray.
Image draw_from_within(const scene::Scene& model);

}  // namespace kiln
