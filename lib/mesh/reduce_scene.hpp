#pragma once

#include "kiln/mesh/scene_types.hpp"
#include "kiln/scene/paint.hpp"

namespace kiln::mesh {

/// Reduces all meshes together to `ratio` of the triangles that the scene draws, taking them from
/// wherever the error in the scene's space is least. Borders that meshes share stay as tight as
/// they were. No mesh goes and no node changes, so a scene of many tiny meshes may keep more.
/// `paints` may be empty. Returns the largest distance from the source, at rest and in the scene's
/// units; under a node that scales its axes unequally, it counts as along the longest.
float reduce_scene(Scene& model, double ratio, const Paints& paints);

}  // namespace kiln::mesh
