#pragma once

#include "kiln/pipelines/engine/plan/plan.hpp"

namespace kiln {

/// The plan for a command line, whose `inputs` are files and folders. `request` has the rest.
Plan plan_command(Request request, std::span<const std::string> inputs, const FileSource& source);

}  // namespace kiln
