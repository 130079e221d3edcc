#pragma once

#include "kiln/pipelines/recipes/pack/scenes/map_meshes.hpp"

namespace kiln::pack {

/// A cube from -1 to 1 that shows the sky to its inside.
scene::Mesh sky_box(scene::Scene& model, MapMaterials& materials, const Look& sky);

/// The faces through which the engine shows its sky. They hide what lies behind them, which glTF
/// cannot say, so their material is clear and has `extras.occludes`.
scene::Mesh sky_faces(scene::Scene& model, std::span<const lightmap::Surface> faces);

}  // namespace kiln::pack
