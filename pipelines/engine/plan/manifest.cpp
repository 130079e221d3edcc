#include "kiln/pipelines/engine/plan/manifest.hpp"

#include <map>

#include "kiln/formats/text/edited_json.hpp"
#include "kiln/pipelines/recipe/option_json.hpp"

namespace kiln {
namespace {

std::vector<std::string> paths_at(const Json& entry, std::string_view key) {
  std::vector<std::string> paths;
  if (const Json* value = entry.find(key)) {
    for (const Json& item : value->items()) {
      paths.push_back(concerning(key, [&] { return portable_path(item); }));
      if (paths.back().empty()) refuse("{}: a path is empty", key);
    }
  }
  return paths;
}

using Defaults = std::map<const Recipe*, OptionValues>;

Defaults parse_defaults(const Json& given, RecipeList recipes) {
  Defaults defaults;
  for (const auto& member : given.object()) {
    const Recipe& recipe = find_recipe(recipes, member.first);
    concerning(recipe.name,
               [&] { apply_options(options_of(recipe), member.second, defaults[&recipe]); });
  }
  return defaults;
}

void refuse_loose_options(const Json& job, RecipeList recipes) {
  const Json* tool = job.find("tool");
  if (tool == nullptr) return;
  for (const OptionSpec* option : options_of(find_recipe(recipes, tool->string()))) {
    if (job.find(option->name) != nullptr) refuse("'{}' belongs inside \"options\"", option->name);
  }
}

Request parse_entry(const Json& job, RecipeList recipes, Defaults& defaults) {
  refuse_loose_options(job, recipes);
  job.allow_only({"tool", "inputs", "exclude", "output", "options"});
  const Recipe& recipe = find_recipe(recipes, job.at("tool").string());
  Request entry{.recipe = &recipe, .options = defaults[&recipe]};
  for (std::string& pattern : paths_at(job, "inputs")) entry.inputs.push_back({std::move(pattern)});
  entry.excludes = paths_at(job, "exclude");
  if (recipe.inputs != Recipe::Inputs::none && job.find("inputs") == nullptr) {
    refuse("the key 'inputs' is missing");
  }
  if (const Json* output = job.find("output")) {
    if (recipe.output == Recipe::Output::none) refuse("{} writes no output", recipe.name);
    entry.output = concerning("output", [&] { return portable_path(*output); });
  }
  if (const Json* options = job.find("options")) {
    concerning("options", [&] { apply_options(options_of(recipe), *options, entry.options); });
  }
  return entry;
}

std::vector<Request> parse_entries(const Json& root, RecipeList recipes) {
  // First, since a later version may have keys that this one does not know.
  const Json* version = root.find("version");
  if (version != nullptr &&
      concerning("version", [&] { return version->number(); }) != manifest_version) {
    refuse("the version is {}, but this Kiln reads version {}", version->dump(), manifest_version);
  }
  root.allow_only({"version", "defaults", "jobs", "$schema"});
  if (version == nullptr)
    refuse("the key 'version' is missing; add \"version\": {}", manifest_version);
  Defaults defaults;
  if (const Json* given = root.find("defaults")) {
    defaults = concerning("defaults", [&] { return parse_defaults(*given, recipes); });
  }
  std::vector<Request> entries;
  const Json& jobs = root.at("jobs");
  if (!jobs.is_array()) refuse("'jobs' must be an array");
  for (const Json& job : jobs.array()) {
    const std::string label = fmt::format("job {}", entries.size() + 1);
    entries.push_back(concerning(label, [&] { return parse_entry(job, recipes, defaults); }));
    entries.back().label = fmt::format("{} ({})", label, entries.back().recipe->name);
  }
  return entries;
}

}  // namespace

std::vector<Request> parse_manifest(std::string_view text, RecipeList recipes) {
  try {
    return parse_entries(parse_edited_json(bytes_of(text)), recipes);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

}  // namespace kiln
