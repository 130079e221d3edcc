#pragma once

#include "kiln/formats/gltf/glb.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln::gltf {

/// Adds the scene's nodes under the indices that they have in it, with their skins, cameras, lights
/// and instances, and the one glTF scene that holds them.
void add_nodes(GlbBuilder& glb, const scene::Scene& model);

}  // namespace kiln::gltf
