#include "kiln/tools/cli/front.hpp"

namespace kiln {
namespace {

const auto output =
    make_output_option("OUT", "A folder for any number of outputs, or the one file to write.");

Plan plan_tool(const Recipe& recipe, const Arguments& arguments) {
  Request request{.recipe = &recipe};
  for (const OptionSpec* option : options_of(recipe)) {
    for (const std::string& text : arguments.options.texts(*option)) {
      request.options.set(*option, text);
    }
  }
  if (recipe.output != Recipe::Output::none) {
    if (!arguments.options.has(output)) refuse("name the output with -o; --help has examples");
    request.output = arguments.options.text(output);
  }
  return plan_command(std::move(request), arguments.positional);
}

}  // namespace

Front recipe_front(const Recipe& recipe) {
  const bool writes = recipe.output != Recipe::Output::none;
  Usage usage{
      recipe.name,     recipe.summary,     recipe.inputs == Recipe::Inputs::none ? "" : "INPUT... ",
      recipe.examples, options_of(recipe), recipe.output_extensions};
  usage.arguments += writes ? "-o OUT [options]" : "[options]";
  if (writes) usage.options.insert(usage.options.begin(), &output);
  return {usage, [&](const Arguments& arguments) { return plan_tool(recipe, arguments); }};
}

}  // namespace kiln
