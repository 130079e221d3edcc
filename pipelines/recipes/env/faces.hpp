#pragma once

#include "kiln/ibl/sphere.hpp"
#include "kiln/pipelines/recipe/recipe.hpp"

// Which of six files is which face. The plan reads their names, so that a bake depends on none.
namespace kiln::env {

/// Internal options: that the faces were placed by words such as "front", that those were Quake's,
/// and what their names have against the order that they were given in.
extern const Option<bool> is_skybox;
extern const Option<bool> is_quakes;
extern const Option<std::string> order_doubt;

/// Faces that come in alphabetical order, as from a folder, are put in the order of their names.
void place_faces(Job& job);

/// Does what `place_faces` has left to the bake.
void settle_faces(Bake& bake, Environment& cube);

}  // namespace kiln::env
