#pragma once

#include "kiln/pipelines/engine/plan/request.hpp"

namespace kiln {

inline constexpr int manifest_version = 1;

struct Manifest {
  std::vector<std::string> platforms;
  std::vector<const Recipe*> tools;  ///< Of each item of "jobs".
  /// For the items that have no platform, and then for those of each platform in turn.
  std::vector<Request> requests;
};

/// The requests have their defaults applied, and `/` in all paths. Nothing is looked for on disk
/// yet. Throws a usage error for anything that it does not understand.
Manifest parse_manifest(std::string_view text, RecipeList recipes);

}  // namespace kiln
