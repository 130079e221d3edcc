#pragma once

#include <set>

#include "kiln/formats/gltf/glb.hpp"
#include "kiln/formats/gltf/members.hpp"
#include "kiln/formats/models/import.hpp"

// From a glTF document to the scene.
namespace kiln::importing {

/// The file, and what its readers have to tell each other.
struct GltfSource {
  const gltf::GlbReader& glb;
  Import& import;
  /// Those that do not pass through: Kiln reads them itself, or cannot keep them true.
  std::set<std::string, std::less<>> withheld_extensions;
  /// Where each of the file's nodes is in the scene, or `none`.
  std::vector<uint32_t> nodes;
  /// How many numbers the scene holds. Accessors may be shared or implied, so the file's size does
  /// not bound that.
  uint64_t numbers = 0;

  scene::Passthrough passthrough_of(const Json& object) const;
  /// To be called before making room for them. Throws a `limit` error for too many.
  void count_numbers(uint64_t more);
};

/// Warns of each extension that is left out, and of `extras` that have no place in the scene.
std::set<std::string, std::less<>> survey_extensions(const Json& root, Import& import);

/// An object's name. One that is no text counts as none, since nothing is drawn by it.
inline std::string name_of(const Json& object, const std::string& fallback = {}) {
  const Json* name = object.find("name");
  return name != nullptr && name->is_string() ? name->string() : fallback;
}

/// Whether an object within a material's extension names a texture.
bool is_texture_info(const Json& value);

/// The file behind a `data:` URI or a relative one. Empty if there is no such file.
std::optional<SideFile> read_uri(std::string_view uri, const Import& import);

/// The file name that a URI spells.
std::string decode_percents(std::string_view uri);

/// The steps, in their order. Until the materials are read, primitives have the file's indices.
void read_nodes(GltfSource& source);
void read_meshes(GltfSource& source);
void read_materials(GltfSource& source);
void read_clips(GltfSource& source);

}  // namespace kiln::importing
