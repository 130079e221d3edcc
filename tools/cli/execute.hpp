#pragma once

#include "kiln/pipelines/engine/plan/plan.hpp"
#include "kiln/tools/cli/console.hpp"

namespace kiln {

/// Runs the plan as the shared options say, and writes its reports. Returns whether all is well.
bool execute(const Plan& plan, const OptionValues& options, Console& console);

}  // namespace kiln
