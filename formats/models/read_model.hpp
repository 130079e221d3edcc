#pragma once

#include <span>

#include "kiln/core/error.hpp"
#include "kiln/formats/files/file_reader.hpp"
#include "kiln/scene/mend.hpp"
#include "kiln/scene/paint.hpp"

namespace kiln {

/// A model file in memory. Every mesh has triangles and a node that shows it, its normals are of
/// unit length, and its weights sum to 1. A file that has clips may have no mesh.
struct ImportedModel {
  scene::Scene model;
  scene::Repairs repairs;
  Warnings warnings;  ///< What was lost on the way.
  /// The length of its unit, where the file gives one that no node converts.
  double metres_per_unit = 1;
};

enum class Textures { read, skipped };

/// `bytes` are those of the file at `path`. Its side files are read through `files`.
ImportedModel read_model(ByteView bytes, const Path& path, FileReader& files,
                         Textures textures = Textures::read);

/// The extensions that a search of a folder takes for models.
std::span<const std::string_view> model_extensions();

/// Decodes the base colours. A texture that cannot be decoded is left out, with a warning.
scene::Paints read_paints(const scene::Scene& model, Warnings& warnings);

}  // namespace kiln
