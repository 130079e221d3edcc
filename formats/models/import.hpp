#pragma once

#include <optional>

#include "kiln/formats/models/read_model.hpp"

// What the importers share. Each fills in `Import::model` with the values that its file has, and
// read_model then checks and tidies them: see tidy.hpp for what an importer need not do.
namespace kiln::importing {

struct SideFile {
  Bytes bytes;
  std::string path;  ///< Where it was found, from the model's folder.
};

/// One file on its way in.
struct Import : ImportedModel {
  Path path;
  FileReader* files = nullptr;
  Textures textures = Textures::read;

  /// Says each thing once.
  void warn(std::string text);
  /// A file that this one names, from its own folder. If the name stands in a side file that lies
  /// in another, that `folder` is tried first.
  std::optional<SideFile> side_file(std::string name, const Path& folder = {}) const;
  /// Adds a PNG or JPEG file as it is, and any other image as a PNG. Warns if it is no image.
  std::optional<uint32_t> add_picture(const std::string& name, Bytes bytes,
                                      std::string source = {});
  /// The same for the side file of that name. Warns if it is missing.
  std::optional<uint32_t> load_picture(const std::string& name, const Path& folder = {});
  /// Of a texture, with the paths that were tried.
  void warn_of_missing(const std::string& name, const Path& folder = {});
  /// A node's. Warns if the matrix has shear.
  scene::Transform transform_of(const glm::dmat4& matrix);
};

/// That of a PNG or JPEG file, which any reader of glTF takes. Empty for all else.
std::string_view plain_mime_type(ByteView file);

/// The most joints that one point keeps.
inline constexpr int most_influences = 32;

/// Stores the weights that `blend` has gathered for a row of `part.points`, and counts what had to
/// be mended. A point that no bone moves follows `node`, as if it were not skinned.
void store_weights(scene::SkinBlend& blend, scene::PointRow row, scene::Mesh& part, uint32_t node,
                   scene::Repairs& repairs);

Bytes png_of(Image image);

/// glTF 2.0, in either form. Returns false for glTF 1.
bool import_gltf(ByteView bytes, Import& import);

/// Fills in the model through Assimp, which is told that the file is called `name`.
void import_with_assimp(ByteView bytes, const Path& name, Import& import);

/// What that calls. Assimp is slow to load, so all that uses it is a module of its own (assimp/).
using AssimpImporter = decltype(&import_with_assimp);

}  // namespace kiln::importing
