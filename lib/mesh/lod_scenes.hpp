#pragma once

#include "kiln/mesh/multi_mesh.hpp"

// A model's levels of detail as plain meshes. `parts` has an entry for each of its meshes.
namespace kiln::mesh {

/// The model at one level.
Scene model_at_level(const Scene& model, std::span<const MultiMesh> parts, size_t level);

/// How a scene holds all levels: in nodes that MSFT_lod names, or in nodes side by side whose names
/// end in `_LOD0`, `_LOD1` and so on.
enum class LodNodes { msft_lod, siblings };

Scene model_with_lods(const Scene& model, std::span<const MultiMesh> parts, LodNodes nodes);

}  // namespace kiln::mesh
