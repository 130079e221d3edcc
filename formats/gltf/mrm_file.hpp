#pragma once

#include "kiln/formats/gltf/glb.hpp"
#include "kiln/mesh/multi_mesh.hpp"

// docs/mrm.md describes the extension.
namespace kiln::gltf {

inline constexpr std::string_view mrm_extension = "KILN_mrm";

/// `parts` has an entry for each of the model's meshes. Only `Geometry::meshopt` needs version 2.
GlbSizes write_mrm(const scene::Scene& model, std::span<const mesh::MultiMesh> parts,
                   ByteSink& sink, Geometry geometry = Geometry::plain);

/// What the extension says of a mesh, checked, and without targets. Empty if it has none.
std::vector<mesh::Level> read_levels(const GlbReader& glb, const Json& mesh);

/// A copy of a file with KILN_mrm, in which the primitives draw that level, or their last.
Bytes select_level(const GlbReader& glb, size_t level);

}  // namespace kiln::gltf
