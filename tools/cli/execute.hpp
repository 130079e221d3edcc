#pragma once

#include <functional>

#include "kiln/pipelines/engine/plan/plan.hpp"
#include "kiln/tools/cli/console.hpp"

namespace kiln {

/// Runs the plan as the shared options say, and writes its reports. Returns whether all is well.
/// `look` is shown the result before any report is written.
bool execute(const Plan& plan, const OptionValues& options, Console& console,
             const std::function<void(const BuildResult&)>& look = {});

}  // namespace kiln
