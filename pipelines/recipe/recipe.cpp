#include "kiln/pipelines/recipe/recipe.hpp"

#include <algorithm>
#include <array>

#include "kiln/core/text.hpp"

namespace kiln {
namespace {

const Recipe* find_helper(RecipeList recipes, std::string_view name) {
  for (const Recipe& recipe : recipes) {
    const auto helper = std::ranges::find(recipe.helpers, name, &Recipe::name);
    if (helper != recipe.helpers.end()) return &*helper;
  }
  return nullptr;
}

void add_option_paths(const Recipe& recipe, const Job& job, OptionKind kind,
                      std::vector<Path>& paths) {
  if (job.options.given().empty()) return;
  job.options.for_each_path(all_options_of(recipe),
                            [&](const OptionSpec& option, const std::string& path) {
                              if (option.kind == kind) paths.emplace_back(path);
                            });
}

}  // namespace

const Option<Path> preview_option = output_option("preview", std::array<std::string_view, 1>{"png"},
                                                  "Also draw a picture of the result.");

const Option<std::string> to_option{
    {.name = "to", .value_name = "EXT", .help = "The kind of file to write into a folder."},
    [](std::string_view text) { return fold_case(text.substr(text.starts_with('.') ? 1 : 0)); }};

const Option<bool> join_option = toggle_option("join", false, "Make one job of all inputs.");

const Recipe& find_recipe(RecipeList recipes, std::string_view name) {
  const auto found = std::ranges::find(recipes, name, &Recipe::name);
  if (found != recipes.end()) return *found;
  std::vector<std::string> names;
  for (const Recipe& recipe : recipes) names.emplace_back(recipe.name);
  refuse_unknown("tool", name, names);
}

const Recipe& find_any_recipe(RecipeList recipes, std::string_view name) {
  const Recipe* helper = find_helper(recipes, name);
  return helper != nullptr ? *helper : find_recipe(recipes, name);
}

bool is_helper(RecipeList recipes, std::string_view name) {
  return find_helper(recipes, name) != nullptr;
}

OptionList options_of(const Recipe& recipe) {
  OptionList options = recipe.options;
  if (recipe.output == Recipe::Output::tree) return options;
  if (recipe.inputs == Recipe::Inputs::joinable) options.push_back(&join_option);
  if (recipe.output != Recipe::Output::none) options.push_back(&to_option);
  options.push_back(&preview_option);
  return options;
}

OptionList all_options_of(const Recipe& recipe) {
  OptionList options = options_of(recipe);
  options.insert(options.begin(), recipe.internal_options.begin(), recipe.internal_options.end());
  return options;
}

void complete_job(const Recipe& recipe, Job& job) {
  if (recipe.complete != nullptr) recipe.complete(job);
  if (job.options.given().empty()) return;
  // So that spelling out a default changes neither the result nor its cache key.
  for (const OptionSpec* option : recipe.options) {
    if (!option->repeatable && job.options.has(*option) &&
        job.options.value(*option) == option->default_value &&
        std::ranges::count(recipe.overrides, option) == 0) {
      job.options.unset(*option);
    }
  }
}

std::vector<Path> planned_reads(const Recipe& recipe, const Job& job) {
  std::vector<Path> paths = job.inputs;
  add_option_paths(recipe, job, OptionKind::input_path, paths);
  for (const Need& need : job.needs) paths.push_back(need.path);
  return paths;
}

std::vector<Path> planned_writes(const Recipe& recipe, const Job& job) {
  std::vector<Path> paths = job.is_expansion() ? std::vector<Path>() : job.main_outputs();
  add_option_paths(recipe, job, OptionKind::output_path, paths);
  for (const Job& member : job.batch) {
    std::ranges::move(planned_writes(recipe, member), std::back_inserter(paths));
  }
  return paths;
}

}  // namespace kiln
