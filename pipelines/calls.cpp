#include "kiln/pipelines/calls.hpp"

#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/pipelines/engine/plan/command_plan.hpp"
#include "kiln/pipelines/engine/reports/reports.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln {
namespace {

Plan plan_call(const ToolCall& call) {
  const Recipe& recipe = find_recipe(all_recipes(), call.tool);
  const bool has_output = recipe.output != Recipe::Output::none;
  // A tree's recipe knows when it can do without.
  if (has_output && call.output.empty() && recipe.output != Recipe::Output::tree) {
    refuse("{} needs an output", call.tool);
  }
  if (!has_output && !call.output.empty()) refuse("{} takes no output", call.tool);

  Request request{.recipe = &recipe, .output = call.output};
  const OptionList known = options_of(recipe);
  for (const auto& given : call.options) {
    const OptionSpec& option = find_option(known, given.first);
    concerning(option.name, [&] { request.options.parse(option, given.second); });
  }
  return plan_command(std::move(request), call.inputs, disk());
}

}  // namespace

Plan plan_calls(std::span<const ToolCall> calls) {
  Plan all;
  for (const ToolCall& call : calls) {
    Plan plan = plan_call(call);
    const bool agrees = &call == calls.data() || (plan.project.folder == all.project.folder &&
                                                  plan.project.name == all.project.name);
    all.project = agrees ? plan.project : Project();
    all.requests.push_back(std::move(plan.requests.front()));
    all.warnings.insert(all.warnings.end(), plan.warnings.begin(), plan.warnings.end());
  }
  return all;
}

ToolResult result_of(const std::function<BuildResult()>& build) try {
  const BuildResult built = build();
  ToolResult result{.report = make_json_report(built)};
  for (const EndedJob& ended : built.jobs) {
    if (ended.result.error) result.errors.push_back(ended.result.error->message);
  }
  if (built.was_cancelled) result.errors.emplace_back("the build was cancelled");
  result.succeeded = result.errors.empty() && built.count(Status::skipped) == 0;
  return result;
} catch (const std::exception& error) {
  return {.errors = {error.what()}, .report = make_json_report({})};
}

}  // namespace kiln
