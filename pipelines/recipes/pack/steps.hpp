#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "kiln/pipelines/recipe/recipe.hpp"

namespace kiln::pack {

/// One job, apart from where the output folder is. Jobs and manifests are both made from these, so
/// they agree.
struct Step {
  std::string_view tool;
  Path input;  ///< Empty if it has none.
  /// Below the output folder. A tool that writes a folder adds its input's stem.
  std::string output;
  Json options = Json::Object();  ///< Typed values, as `OptionValues` holds them.
  /// If set, its inputs are all that the steps before it write into this folder.
  std::string gathers;
  /// The outputs of other steps that it names, which are its optional needs. A manifest leaves them
  /// out, so that a job can be struck from it.
  std::set<std::string> names;
};

std::vector<Job> jobs_of(std::span<const Step> steps, const Path& output_folder);

/// The text of a manifest that is to lie at `path`, with one job to a line. It warns of files
/// that no manifest can name.
std::string manifest_of(std::span<const Step> steps, const Path& path, FileReader& files,
                        Warnings& warnings);

}  // namespace kiln::pack
