#pragma once

#include <optional>

#include "kiln/formats/gltf/glb.hpp"
#include "kiln/formats/models/read_model.hpp"

// What the steps of read_model share.
namespace kiln::importing {

/// One file on its way in.
struct Import : ImportedModel {
  Path path;
  FileReader* files = nullptr;
  Textures textures = Textures::read;

  /// Says each thing once.
  void warn(std::string text);
  /// A file that this one names, from its folder.
  std::optional<Bytes> side_file(std::string name) const;
  /// Adds a PNG or JPEG file as it is, and any other image as a PNG. Warns if it is no image.
  std::optional<uint32_t> add_picture(const std::string& name, Bytes bytes);
};

Bytes png_of(Image image);

/// Fills in the model through Assimp, which is told that the file is called `name`.
void import_with_assimp(ByteView bytes, const Path& name, Import& import);

/// What that calls. Assimp is slow to load, so all that uses it is a module of its own (assimp/).
using AssimpImporter = decltype(&import_with_assimp);

/// glTF 2.0, in either form. Assimp reads its scene, meshes and skins. What Assimp would change or
/// drop (names, materials, keys) is taken from the document.
void import_gltf(ByteView bytes, Import& import);

/// Whatever is not one GLB file already is packed into one, in `storage`. Empty for glTF 1.
std::optional<gltf::GlbReader> open_gltf(ByteView bytes, Bytes& storage, Import& import);

/// The bytes behind a `data:` URI or a relative one. Empty if there is no such file.
std::optional<Bytes> read_uri(std::string_view uri, const Import& import);

/// A GLB file with only what Assimp is to read, checked, and stored in the forms that it reads
/// rightly. Nodes and materials are named by their indices.
Bytes simplify_gltf(const gltf::GlbReader& glb, Import& import);

}  // namespace kiln::importing
