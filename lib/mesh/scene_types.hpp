#pragma once

#include "kiln/scene/scene.hpp"

// The mesh algorithms work on the scene's points, meshes and poses, and use their names as their
// own.
namespace kiln::mesh {

using namespace scene;

}  // namespace kiln::mesh
