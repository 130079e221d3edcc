#pragma once

#include <map>

#include "kiln/formats/models/fbx/document.hpp"
#include "kiln/formats/models/import.hpp"

namespace kiln::fbx {

/// Brings a file's textures into the scene, each picture once.
class Textures {
 public:
  Textures(const Document& document, importing::Import& import);

  /// The Texture with a file that stands for `map`, which may be that itself, a LayeredTexture or
  /// a node of a shader graph. Null if there is none.
  const Object* find_image(const Object& map) const;

  /// As the file spells its path, or else the name of the object.
  std::string name_of(const Object& texture) const;

  /// Without its UV set, which depends on the mesh. Empty, with a warning, if there is no picture.
  std::optional<scene::TextureUse> use(const Object& image, scene::Slot slot);

 private:
  std::optional<uint32_t> load_picture(const Object& image);
  Bytes content_of(const Object& video) const;

  const Document& document_;
  importing::Import& import_;
  /// By path. Of several Videos for one file, only one holds its bytes.
  std::map<std::string_view, const Object*> embedded_;
  std::map<std::pair<std::string, const Object*>, std::optional<uint32_t>> pictures_;
};

}  // namespace kiln::fbx
