#include "kiln/tools/cli/command.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln {

Option<Path> make_output_option(std::string value_name, std::string help) {
  Option<Path> option = output_option("output", {}, std::move(help)).with_letter('o');
  option.value_name = std::move(value_name);
  return option;
}

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  for (const Recipe& recipe : all_recipes()) commands.push_back(recipe_command(recipe));
  commands.push_back(build_command());
  return commands;
}

}  // namespace kiln
