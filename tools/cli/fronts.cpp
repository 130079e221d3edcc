#include "kiln/pipelines/recipes/recipes.hpp"
#include "kiln/tools/cli/front.hpp"
#include "kiln/tools/cli/pack_front.hpp"

namespace kiln {

Option<Path> make_output_option(std::string value_name, std::string help) {
  Option<Path> option = output_option("output", {}, std::move(help)).with_letter('o');
  option.value_name = std::move(value_name);
  return option;
}

std::vector<Front> all_fronts() {
  std::vector<Front> fronts;
  for (const Recipe& recipe : all_recipes()) fronts.push_back(recipe_front(recipe));
  fronts.push_back(pack_front());
  fronts.push_back(build_front());
  return fronts;
}

}  // namespace kiln
