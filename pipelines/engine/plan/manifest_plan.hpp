#pragma once

#include <optional>

#include "kiln/pipelines/engine/plan/plan.hpp"

namespace kiln {

struct BuildSettings {
  Path manifest;
  std::optional<Path> output_folder;  ///< By default `baked`, beside the manifest.
  std::optional<Path> preview;        ///< For the jobs that name none of their own.
};

Path output_folder_of(const BuildSettings& settings);

/// Reads the manifest and expands its globs and chains. Throws a usage error if it is wrong.
Plan plan_manifest(const BuildSettings& settings, RecipeList recipes);

}  // namespace kiln
