#pragma once

#include <vector>

#include "kiln/pipelines/engine/plan/request.hpp"

namespace kiln {

/// All that one call is to do.
struct Plan {
  std::vector<Job> jobs;
  /// What the list of jobs itself was made from: a manifest, and the folders that were searched.
  std::vector<Path> sources;
  Warnings warnings;
  /// Further members of the report.
  Json::Object findings;
  /// What the call has done, if making the plan was all that it had to do.
  std::string outcome;

  /// The output folder, in which records are kept. Empty for a call that writes one file.
  Path folder;
  /// The same for every run of a whole project, and different for others that share the folder.
  std::string name;
  /// Whether the plan stands for all that the project has. Outputs of jobs that it no longer holds
  /// are then removed, and there is a cache by default.
  bool is_whole_project = false;
};

/// The plan for a command line, whose `inputs` are files and folders. `request` has the rest.
Plan plan_command(Request request, std::span<const std::string> inputs);

}  // namespace kiln
