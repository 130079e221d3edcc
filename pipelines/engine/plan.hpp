#pragma once

#include <vector>

#include "kiln/pipelines/engine/request.hpp"

namespace kiln {

/// All that one call is to do.
struct Plan {
  std::vector<Job> jobs;
  /// What the list of jobs itself was made from: a manifest, and the folders that were searched.
  std::vector<Path> sources;
  Warnings warnings;
};

/// The plan for a command line, whose `inputs` are files and folders. `request` has the rest.
Plan plan_command(Request request, std::span<const std::string> inputs);

}  // namespace kiln
