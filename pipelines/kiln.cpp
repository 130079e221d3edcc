#include "kiln/kiln.hpp"

#include <algorithm>

#include "kiln/pipelines/engine/reports/reports.hpp"
#include "kiln/pipelines/engine/settle.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln {
namespace {

Plan plan_call(const ToolCall& call) {
  const Recipe& recipe = find_recipe(all_recipes(), call.tool);
  const bool has_output = recipe.output != Recipe::Output::none;
  if (has_output && call.output.empty()) refuse("{} needs an output", call.tool);
  if (!has_output && !call.output.empty()) refuse("{} takes no output", call.tool);

  Request request{.recipe = &recipe, .output = call.output};
  const OptionList known = options_of(recipe);
  for (const auto& given : call.options) {
    const OptionSpec& option = find_option(known, given.first);
    concerning(option.name, [&] { request.options.set(option, given.second); });
  }
  return plan_command(std::move(request), call.inputs);
}

RunResult run_here(const Plan& plan) {
  const Schedule schedule = make_schedule(plan);
  RunResult run{.jobs = std::vector<JobResult>(plan.jobs.size()), .warnings = plan.warnings};
  const auto is_done = [&](size_t job) { return run.jobs[job].is_done(); };
  for (const std::vector<size_t>& stage : schedule.stages) {
    for (const size_t job : stage) {
      if (std::ranges::all_of(schedule.needs[job], is_done)) {
        run.jobs[job] = settle_here(plan.jobs[job]);
      }
    }
  }
  return run;
}

}  // namespace

std::string version() { return KILN_VERSION; }

ToolResult run_tool(const ToolCall& call) try {
  const Plan plan = plan_call(call);
  const RunResult run = run_here(plan);
  ToolResult result{.succeeded = std::ranges::all_of(run.jobs, &JobResult::is_done),
                    .report = make_json_report(plan, run)};
  for (const JobResult& job : run.jobs) {
    if (job.error) result.errors.push_back(job.error->message);
  }
  return result;
} catch (const std::exception& error) {
  return {.errors = {error.what()}, .report = make_json_report({}, {})};
}

}  // namespace kiln
