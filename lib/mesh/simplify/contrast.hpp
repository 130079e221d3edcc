#pragma once

#include "kiln/mesh/scene_types.hpp"
#include "kiln/scene/paint.hpp"

// A texture that slides shows only where its colour changes. So the price of moving a UV or a seam
// follows the contrast there.
namespace kiln::mesh {

/// The square of the largest difference in any channel, from 0 to 1.
float contrast2(vec4 a, vec4 b);

/// The base colour just inside a triangle's edge, which runs from that corner to the next, on a
/// scale that is about even to the eye. A hole is all zero.
vec4 look_beside(const Points& points, const Triangle& triangle, int edge, const Paint& paint);

/// The squared contrast within a triangle, over its squared extent in UV. 0 without a texture.
float steepness2(const Points& points, const Triangle& triangle, const Paint& paint);

}  // namespace kiln::mesh
