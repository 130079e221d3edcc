#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/core/error.hpp"
#include "kiln/formats/files/file_reader.hpp"
#include "kiln/lightmap/lighting.hpp"
#include "kiln/lightmap/mesh.hpp"

namespace kiln::bsp {

/// A map of any family. The names in `format`, `variant` and `features` appear in reports.
struct LitMap {
  std::string format;
  std::string variant;
  int version = 0;
  std::vector<std::string> features;
  size_t face_count = 0;
  std::vector<lightmap::Set> sets;  ///< All that it has, the best first.
  lightmap::Lighting lighting;      ///< The set that was asked for.
  std::optional<lightmap::Mesh> mesh;
  Warnings warnings;
};

struct ReadOptions {
  /// Empty for the best. Asking a lit map for a set that it lacks is an error.
  std::optional<lightmap::Set> set;
  bool mesh = true;
  int patch_steps = 8;  ///< Quads along each side of a Bezier piece.
};

struct MapFile {
  ByteView bytes;
  Path path;          ///< Side files (.lit, .bsp_lump, external pages) are named after it...
  FileReader& files;  ///< ...and read through this.
};

/// Whether the file starts as a map does, of whatever version.
bool is_map(ByteView bytes);

/// Errors name the lump or face.
LitMap read_map(const MapFile& file, const ReadOptions& options = {});

/// The extensions that a search of a folder takes for maps.
std::span<const std::string_view> map_extensions();

}  // namespace kiln::bsp
