#pragma once

#include <functional>

#include "kiln/pipelines/engine/plan/manifest_plan.hpp"
#include "kiln/tools/cli/console.hpp"

namespace kiln {

/// Builds, and builds again after every change, until the process is interrupted. It throws only
/// for what no change to a file could mend, such as a wrong command line.
[[noreturn]] void watch_manifest(const ManifestCall& call,
                                 const std::function<Plan(FileReader&)>& make_plan,
                                 OptionValues options, Console& console);

}  // namespace kiln
