#pragma once

#include <algorithm>

#include "kiln/pipelines/engine/job_result.hpp"
#include "kiln/pipelines/recipe/recipe.hpp"

namespace kiln {

struct EndedJob {
  Job job;
  const Recipe* recipe = nullptr;
  JobResult result;
  std::string platform;  ///< Empty if it has none.
};

/// What reports are made from.
struct BuildResult {
  /// In the order of the requests. Expansions and helpers are among them only if they failed.
  std::vector<EndedJob> jobs;
  /// What the others read and wrote, and the plan itself.
  std::vector<JobResult> unlisted;
  std::vector<Path> removed;  ///< Outputs that no job writes any more.
  Warnings warnings;          ///< Those of no listed job.
  /// Further members of the report, as the texts of JSON objects.
  std::vector<std::string> findings;
  std::vector<std::string> summaries;  ///< See `Expansion::summary`.
  std::vector<std::string> platforms;  ///< Those that were built.
  bool was_cancelled = false;

  size_t count(Status status) const {
    return std::ranges::count(jobs, status,
                              [](const EndedJob& each) { return each.result.status; });
  }
};

}  // namespace kiln
