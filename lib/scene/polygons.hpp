#pragma once

#include <span>

#include "kiln/scene/geometry.hpp"

namespace kiln::scene {

/// Appends the n - 2 triangles of a polygon of n corners, as indices into `corners`. They turn as
/// the polygon does and cover it once, whether it is concave, has straight or repeated corners, or
/// is bridged to its holes. It need not be flat. Fewer than three corners give nothing.
void triangulate(std::span<const vec3> corners, std::vector<Triangle>& triangles);

/// The same, with each corner as the point that `points` has for it.
void triangulate(std::span<const vec3> corners, std::span<const uint32_t> points,
                 std::vector<Triangle>& triangles);

}  // namespace kiln::scene
