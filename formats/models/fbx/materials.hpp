#pragma once

#include "kiln/formats/models/fbx/textures.hpp"

namespace kiln::fbx {

/// Brings a file's materials into the scene as meshes ask for them.
class Materials {
 public:
  Materials(const Document& document, importing::Import& import)
      : document_(document), import_(import), textures_(document, import) {}

  /// Its index in the scene, for a mesh whose UV sets have these names. Null gives a plain gray.
  uint32_t place_of(const Object* material, std::span<const std::string_view> uv_sets);

 private:
  /// A material before it meets a mesh.
  struct Converted {
    scene::Material material;
    std::vector<std::string_view> uv_set_names;  ///< For each of its textures.
    /// Its copies in the scene, by the UV set of each texture.
    std::map<std::vector<int>, uint32_t> places;
  };

  Converted convert(const Object& material);

  const Document& document_;
  importing::Import& import_;
  Textures textures_;
  std::map<const Object*, Converted> converted_;
};

}  // namespace kiln::fbx
