#pragma once

#include <optional>

#include "kiln/formats/files/file_reader.hpp"
#include "kiln/pipelines/engine/plan/plan.hpp"

namespace kiln {

struct ManifestCall {
  Path manifest;                       ///< Or a folder with a kiln.json.
  std::optional<Path> output_folder;   ///< By default `baked`, beside the manifest.
  std::vector<std::string> platforms;  ///< Those to build. Empty for all.
};

Path manifest_of(const ManifestCall& call, const FileSource& source);
Path output_folder_of(const ManifestCall& call, const FileSource& source);

/// Reads the manifest and finds its inputs on disk. Throws a usage error if it is wrong. Even then,
/// the reader's record tells what was looked at.
Plan plan_manifest(const ManifestCall& call, RecipeList recipes, FileReader& files);

}  // namespace kiln
