#pragma once

#include "kiln/kiln.hpp"
#include "kiln/pipelines/engine/build_result.hpp"
#include "kiln/pipelines/engine/plan/plan.hpp"

// Between the installed headers and the engine.
namespace kiln {

/// It has a project only if all calls have the same. Throws a usage error for a wrong one.
Plan plan_calls(std::span<const ToolCall> calls);

/// Whatever `build` throws becomes the one error.
ToolResult result_of(const std::function<BuildResult()>& build);

}  // namespace kiln
