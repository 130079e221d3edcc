#pragma once

#include <span>
#include <string>
#include <vector>

#include "kiln/pipelines/engine/recipe.hpp"

namespace kiln::pack {

/// One job, as a manifest would say it. Jobs and manifests are both made from these, so they agree.
struct Step {
  std::string_view tool;
  Path input;          ///< Empty if it has none.
  std::string output;  ///< Below the output folder.
  Json options = Json::Object();
  /// If set, its inputs are all that the steps before it write into this folder.
  std::string gathers;
};

std::vector<Job> jobs_of(std::span<const Step> steps, const Path& output_folder);

/// The text of a manifest that is to lie at `path`, with one job to a line.
std::string manifest_of(std::span<const Step> steps, const Path& path);

}  // namespace kiln::pack
