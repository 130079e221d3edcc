#include "kiln/pipelines/recipe/recipe.hpp"

#include <algorithm>
#include <array>

#include "kiln/core/text.hpp"

namespace kiln {

const Option<Path> preview_option = output_option("preview", std::array<std::string_view, 1>{"png"},
                                                  "Also draw a picture of the result.");

const Option<std::string> to_option{
    {.name = "to", .value_name = "EXT", .help = "The kind of file to write into a folder."},
    [](std::string_view text) { return fold_case(text.substr(text.starts_with('.') ? 1 : 0)); }};

const Option<bool> join_option = toggle_option("join", false, "Make one job of all inputs.");

void Bake::warn(const Path& file, std::string_view text) {
  warnings.push_back(fmt::format("{}: {}", file.string(), text));
}

void Bake::warn(const Path& file, const Warnings& texts) {
  for (const std::string& text : texts) warn(file, text);
}

bool writes(const Job& job, const OptionSpec& option) {
  return std::ranges::count(job.left_to_others, &option) == 0;
}

const Recipe& find_recipe(RecipeList recipes, std::string_view name) {
  std::vector<std::string> names;
  for (const Recipe& recipe : recipes) {
    if (recipe.name == name) return recipe;
    names.emplace_back(recipe.name);
  }
  refuse_unknown("tool", name, names);
}

OptionList options_of(const Recipe& recipe) {
  OptionList options = recipe.options;
  if (recipe.inputs == Recipe::Inputs::joinable) options.push_back(&join_option);
  if (recipe.output != Recipe::Output::none) options.push_back(&to_option);
  options.push_back(&preview_option);
  return options;
}

}  // namespace kiln
