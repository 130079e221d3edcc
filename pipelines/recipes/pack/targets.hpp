#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "kiln/formats/materials/tokens.hpp"
#include "kiln/pipelines/recipes/pack/lookup.hpp"

namespace kiln::pack {

/// What one renderer expects.
struct Target {
  std::string_view name;
  ImageOrder image_order;
  /// What follows the first pack's name in the add-on's, so that targets can share a folder.
  std::string_view name_ending = "-kiln";
  /// What follows the add-on's name. Empty if the result is a tree of files.
  std::string_view archive_ending;
  std::string_view specular_suffix;
  /// The first is the one to write.
  std::span<const std::string_view> normal_suffixes;
  bool has_directx_green = false;
  bool needs_material_lines = false;
  bool makes_scenes = false;  ///< One GLB for each map, in place of its parts.
  materials::Dialect dialect = materials::Dialect::any;
  /// Null if it loads files of any name.
  bool (*loads_name)(std::string_view name) = nullptr;

  // As `kiln-specular` takes them.
  double strength = 1;
  double floor = 0;
  double cutoff = 0;
  std::optional<float> gloss;

  bool is_add_on() const { return !archive_ending.empty(); }
};

/// The default first.
std::span<const Target> all_targets();

}  // namespace kiln::pack
