#pragma once

#include <assimp/matrix4x4.h>

#include "kiln/formats/models/import.hpp"

struct aiScene;
struct aiString;

// From Assimp's scene to the model.
namespace kiln::importing {

/// Materials keep their indices, and nodes are looked up by name.
scene::Mesh convert_meshes(const aiScene& scene, std::span<const unsigned> indices, uint32_t node,
                           Import& import);
/// Turns the colours of a file that stores them as whole numbers from sRGB into linear light.
void decode_vertex_colors(const aiScene& scene, ByteView bytes, Import& import);
void convert_materials(const aiScene& scene, Import& import);
void convert_clips(const aiScene& scene, Import& import);

/// In UTF-8. Assimp passes on the bytes that the file has.
std::string name_of(const aiString& name);

scene::mat4 matrix_of(const aiMatrix4x4& rows);

/// Of several with that name, one that `shows_mesh` or not, as asked. `none` if there is none.
uint32_t find_node(const scene::Scene& model, std::string_view name, bool shows_mesh);

}  // namespace kiln::importing
