#include "kiln/kiln.hpp"

#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/pipelines/calls.hpp"
#include "kiln/pipelines/engine/builder.hpp"
#include "kiln/pipelines/engine/runners/in_process_runner.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln {

std::string version() { return KILN_VERSION; }

ToolResult run_tool(const ToolCall& call) {
  return result_of([&] {
    Plan plan = plan_calls({&call, 1});
    plan.project = {};  // So that it keeps no records.
    InProcessRunner runner(all_recipes(), disk());
    return engine::Builder(all_recipes(), disk(), runner).build(plan, {});
  });
}

}  // namespace kiln
