#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/pipelines/engine/plan/command_plan.hpp"
#include "kiln/tools/cli/command.hpp"
#include "kiln/tools/cli/shared_options.hpp"

namespace kiln {
namespace {

const auto output =
    make_output_option("OUT", "A folder for any number of outputs, or the one file to write.");
const auto output_tree = make_output_option("DIR", "The folder to write into.");

Plan plan_tool(const Recipe& recipe, const Arguments& arguments) {
  Request request{.recipe = &recipe};
  for (const OptionSpec* option : options_of(recipe)) {
    for (const OptionValue& value : arguments.options.values(*option)) {
      request.options.set(*option, value);
    }
  }
  request.output = arguments.options.find(output).value_or("");
  // A tree's recipe knows when it can do without.
  const bool needs_output =
      recipe.output == Recipe::Output::file || recipe.output == Recipe::Output::folder;
  if (needs_output && request.output.empty())
    refuse("name the output with -o; --help has examples");
  Plan plan = plan_command(std::move(request), arguments.positional, disk());
  if (recipe.output == Recipe::Output::tree && plan.project.folder.empty() &&
      shared::build_settings(arguments.options, plan.project).mode != Mode::bake) {
    refuse("this call only writes a file, which --dry-run and --check must not");
  }
  return plan;
}

}  // namespace

Command recipe_command(const Recipe& recipe) {
  Usage usage{recipe.name,     recipe.summary,     "",
              recipe.examples, options_of(recipe), recipe.output_extensions};
  if (!recipe.draws_preview) {
    std::erase(usage.options, &preview_option);
    usage.unlisted = {&preview_option};
  }
  if (recipe.inputs != Recipe::Inputs::none) {
    usage.arguments = recipe.inputs == Recipe::Inputs::packs ? "PACK... " : "INPUT... ";
  }
  if (recipe.output != Recipe::Output::none) {
    const OptionSpec& option = recipe.output == Recipe::Output::tree ? output_tree : output;
    usage.options.insert(usage.options.begin(), &option);
    usage.arguments += fmt::format("-o {} ", option.value_name);
  }
  usage.arguments += "[options]";
  return {usage, [&](const Arguments& arguments) { return plan_tool(recipe, arguments); }};
}

}  // namespace kiln
