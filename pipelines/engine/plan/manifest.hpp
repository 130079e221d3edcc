#pragma once

#include <string>
#include <vector>

#include "kiln/pipelines/recipe/recipe.hpp"

namespace kiln {

inline constexpr int manifest_version = 1;

/// One item of a manifest's "jobs", with the defaults applied and `/` in all paths.
struct ManifestEntry {
  std::string label;  ///< For messages: "job 2 (normal)".
  const Recipe* recipe = nullptr;
  std::vector<std::string> inputs;
  std::vector<std::string> excludes;
  std::string output;
  OptionValues options;
};

/// Throws a usage error for anything that it does not understand.
std::vector<ManifestEntry> parse_manifest(std::string_view text, RecipeList recipes);

}  // namespace kiln
