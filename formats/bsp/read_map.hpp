#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/core/error.hpp"
#include "kiln/formats/bsp/entities.hpp"
#include "kiln/formats/files/file_reader.hpp"
#include "kiln/formats/materials/material.hpp"
#include "kiln/lightmap/lamp.hpp"
#include "kiln/lightmap/lighting.hpp"
#include "kiln/lightmap/mesh.hpp"

namespace kiln::bsp {

/// A material that the map draws, with what its flags or its name say about it.
struct DrawnMaterial {
  std::string name;  ///< As in the mesh.
  materials::Kind kind = materials::Kind::solid;
  std::string surface;
  std::vector<std::string> next_frames;  ///< Of an animation.
  /// All with which it is drawn at the start, in order. Empty if it can only appear later.
  std::vector<lightmap::Rendering> renderings;
};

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
  std::vector<DrawnMaterial> materials;  ///< Only from `survey_map`.
  std::vector<std::string> wads;         ///< Likewise: the file names of those that it asks for.
  Warnings warnings;
  std::vector<Entity> entities;       ///< The world first. Titanfall's are not read.
  std::vector<lightmap::Lamp> lamps;  ///< Those that are on at the start. Not from `survey_map`.
};

struct ReadOptions {
  /// Empty for the best. Asking a lit map for a set that it lacks is an error.
  std::optional<lightmap::Set> set;
  bool mesh = true;
  int patch_steps = 8;  ///< Quads along each side of a Bezier piece.
  bool only_survey = false;
  bool sum_styles = false;       ///< Adds the layer `start`.
  bool guess_direction = false;  ///< Adds the layer `direction` to Quake 3's pages that lack it.
};

struct MapFile {
  ByteView bytes;
  Path path;          ///< Side files (.lit, .bsp_lump, external pages) are named after it...
  FileReader& files;  ///< ...and read through this.
  /// Side files that lie elsewhere. Each is known by the end of its path, and comes first.
  std::vector<Path> strays;
  /// By the name of a Quake 3 material, the image that its shader draws with `tcGen lightmap`.
  std::map<std::string, Path> material_pages;

  /// `name` leads from the map's folder. Empty if there is no such file.
  std::optional<Bytes> read_side_file(const Path& name) const;
};

/// Whether the file starts as a map does, of whatever version.
bool is_map(ByteView bytes);

/// Errors name the lump or face.
LitMap read_map(const MapFile& file, const ReadOptions& options = {});

/// Only its format, its entities and what it draws, in a small part of the time. It reads no side
/// file.
LitMap survey_map(ByteView bytes);

/// The extensions that a search of a folder takes for maps.
std::span<const std::string_view> map_extensions();

}  // namespace kiln::bsp
