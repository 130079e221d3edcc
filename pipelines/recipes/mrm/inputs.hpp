#pragma once

#include <memory>
#include <vector>

#include "kiln/pipelines/recipes/mrm/junction_survey.hpp"

namespace kiln::mrm {

/// Separate inputs may be parts of one character, so this makes each job read them all.
void plan(std::vector<Job>& jobs);

struct Inputs {
  Character character;  ///< The job's own parts, with `--max-bones` applied.
  std::shared_ptr<const JunctionSurvey> survey;  ///< Of all inputs that they may meet.
};

/// The job must not have read anything yet.
Inputs read_inputs(Bake& bake);

}  // namespace kiln::mrm
