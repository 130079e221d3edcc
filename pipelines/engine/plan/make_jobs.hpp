#pragma once

#include <functional>

#include "kiln/pipelines/engine/plan/plan.hpp"

namespace kiln {

struct MadeJobs {
  std::vector<Job> jobs;  ///< In the order of the requests.
  Warnings warnings;
  bool has_unmatched_pattern = false;  ///< One that matches nothing, perhaps by a slip.
};

/// `expand` replaces the expansions among some jobs with what they give, so that `{out}/` patterns
/// see those jobs too. Throws a usage error for a request that is wrong.
MadeJobs make_jobs(const Plan& plan, RecipeList recipes, const FileSource& source,
                   const std::function<void(std::vector<Job>&)>& expand);

}  // namespace kiln
