#pragma once

#include "kiln/formats/gltf/glb.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln::gltf {

/// Adds the scene's clips as glTF's animations.
void add_clips(GlbBuilder& glb, const scene::Scene& model);

}  // namespace kiln::gltf
