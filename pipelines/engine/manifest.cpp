#include "kiln/pipelines/engine/manifest.hpp"

#include <algorithm>
#include <map>

#include "kiln/core/text.hpp"

namespace kiln {
namespace {

constexpr int manifest_version = 1;

void allow_only(const Json& object, const std::vector<std::string>& keys) {
  for (const auto& member : object.object()) {
    if (std::ranges::count(keys, member.first) == 0) refuse_unknown("key", member.first, keys);
  }
}

/// Backslashes become slashes. In "maps\tiles", JSON has already made a tab of one.
std::string portable_path(const Json& value) {
  constexpr std::string_view escapes = "\b\f\n\r\t";
  std::string path;
  for (const char letter : value.string()) {
    if (letter == '\0') refuse("a path cannot hold a NUL");
    const size_t escape = escapes.find(letter);
    if (escape != std::string_view::npos) path.append("/").push_back("bfnrt"[escape]);
    if (escape == std::string_view::npos) path += letter == '\\' ? '/' : letter;
  }
  return path;
}

/// An array, or its one item alone.
Json::Array items_of(const Json& value) {
  return value.is_array() ? value.array() : Json::Array{value};
}

std::vector<std::string> paths_at(const Json& entry, std::string_view key) {
  std::vector<std::string> paths;
  if (const Json* value = entry.find(key)) {
    for (const Json& item : items_of(*value)) {
      paths.push_back(concerning(key, [&] { return portable_path(item); }));
      if (paths.back().empty()) refuse("{}: a path is empty", key);
    }
  }
  return paths;
}

/// The value as it would be typed on a command line.
std::string option_text(const OptionSpec& option, const Json& value) {
  switch (option.kind) {
    case OptionKind::toggle: return value.boolean() ? "true" : "false";
    case OptionKind::integer:
    case OptionKind::number: return fmt::format("{}", value.number());
    case OptionKind::input_path:
    case OptionKind::output_path: return portable_path(value);
    case OptionKind::text: break;
  }
  return value.is_number() ? value.dump() : portable_path(value);  // A rule holds a path too.
}

const OptionSpec& find_option(const Recipe& recipe, const std::string& key) {
  std::vector<std::string> names;
  for (const OptionSpec* option : options_of(recipe)) {
    if (option->name == key) return *option;
    names.push_back(option->name);
  }
  refuse_unknown("option", key, names);
}

/// Key by key. Null takes an option back to its built-in default.
void apply_options(const Recipe& recipe, const Json& given, OptionValues& values) {
  for (const auto& member : given.object()) {
    const OptionSpec& option = find_option(recipe, member.first);
    const Json& value = member.second;
    values.unset(option);
    if (value.is_null()) continue;
    concerning(option.name, [&] {
      for (const Json& item : option.repeatable ? items_of(value) : Json::Array{value}) {
        values.set(option, option_text(option, item));
      }
    });
  }
}

using Defaults = std::map<const Recipe*, OptionValues>;

Defaults parse_defaults(const Json& given, RecipeList recipes) {
  Defaults defaults;
  for (const auto& member : given.object()) {
    const Recipe& recipe = find_recipe(recipes, member.first);
    concerning(recipe.name, [&] { apply_options(recipe, member.second, defaults[&recipe]); });
  }
  return defaults;
}

ManifestEntry parse_entry(const Json& job, RecipeList recipes, Defaults& defaults) {
  allow_only(job, {"tool", "inputs", "exclude", "output", "options"});
  const Recipe& recipe = find_recipe(recipes, job.at("tool").string());
  ManifestEntry entry{.recipe = &recipe,
                      .inputs = paths_at(job, "inputs"),
                      .excludes = paths_at(job, "exclude"),
                      .options = defaults[&recipe]};
  if (recipe.inputs != Recipe::Inputs::none && job.find("inputs") == nullptr) {
    refuse("the key 'inputs' is missing");
  }
  if (const Json* output = job.find("output")) {
    if (recipe.output == Recipe::Output::none) refuse("{} writes no output", recipe.name);
    entry.output = concerning("output", [&] { return portable_path(*output); });
  }
  if (const Json* options = job.find("options")) {
    concerning("options", [&] { apply_options(recipe, *options, entry.options); });
  }
  return entry;
}

std::vector<ManifestEntry> parse_entries(const Json& root, RecipeList recipes) {
  // First, since a later version may have keys that this one does not know.
  const Json* version = root.find("version");
  if (version != nullptr && *version != Json(manifest_version)) {
    refuse("the version is {}, but this Kiln reads version {}", version->dump(), manifest_version);
  }
  allow_only(root, {"version", "defaults", "jobs", "$schema"});
  if (version == nullptr)
    refuse("the key 'version' is missing; add \"version\": {}", manifest_version);
  Defaults defaults;
  if (const Json* given = root.find("defaults")) {
    defaults = concerning("defaults", [&] { return parse_defaults(*given, recipes); });
  }
  std::vector<ManifestEntry> entries;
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

std::vector<ManifestEntry> parse_manifest(std::string_view text, RecipeList recipes) {
  try {
    return parse_entries(Json::parse(text), recipes);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

}  // namespace kiln
