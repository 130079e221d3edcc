#include "kiln/pipelines/engine/plan/manifest.hpp"

#include <algorithm>
#include <map>

#include "kiln/core/text.hpp"
#include "kiln/formats/text/edited_json.hpp"
#include "kiln/pipelines/engine/plan/platforms.hpp"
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

/// `kiln build --help` does not list a tool's options, so the message names the help that does.
void refuse_strange_options(const Recipe& recipe, const Json& given) {
  std::vector<std::string> names;
  for (const OptionSpec* option : options_of(recipe)) names.push_back(option->name);
  for (const auto& member : given.object()) {
    const std::string& name = member.first;
    if (std::ranges::count(names, name) > 0 || !nearest_name(name, names).empty()) continue;
    refuse("unknown option '{}'; 'kiln {} --help' lists them", name, recipe.name);
  }
}

/// What the jobs of one tool start from.
struct Preset {
  OptionValues options;
  bool has_implied_profile = false;

  void apply(const Recipe& recipe, const Json& given) {
    refuse_strange_options(recipe, given);
    apply_options(options_of(recipe), given, options);
    if (has_implied_profile) has_implied_profile = !given.find(profile_option_of(recipe)->name);
  }
};

struct Platform {
  std::string name;  ///< Empty for the jobs that have none.
  std::map<const Recipe*, Preset> presets;
  std::vector<Request> requests;

  void apply_profile(const Json& given, RecipeList recipes) {
    const OptionSpec* known = profile_option_of(recipes);
    if (known == nullptr) refuse("no tool takes a profile");
    const std::string& profile = given.string();
    if (std::ranges::count(known->choices, profile) == 0) {
      refuse_unknown("profile", profile, known->choices);
    }
    for (const Recipe& recipe : recipes) {
      const OptionSpec* option = profile_option_of(recipe);
      if (option == nullptr) continue;
      presets[&recipe].options.parse(*option, profile);
      presets[&recipe].has_implied_profile = true;
    }
  }

  /// Those of the manifest, or of a platform.
  void apply_defaults(const Json& owner, RecipeList recipes) {
    const Json* given = owner.find("defaults");
    if (given == nullptr) return;
    concerning("defaults", [&] {
      for (const auto& member : given->object()) {
        const Recipe& recipe = find_recipe(recipes, member.first);
        concerning(recipe.name, [&] { presets[&recipe].apply(recipe, member.second); });
      }
    });
  }
};

/// The first has no name. `names` gets the others'.
std::vector<Platform> parse_platforms(const Json& root, RecipeList recipes,
                                      std::vector<std::string>& names) {
  constexpr size_t most_platforms = 256;
  std::vector<Platform> platforms(1);
  platforms.front().apply_defaults(root, recipes);
  const Json* given = root.find("platforms");
  if (given == nullptr) return platforms;
  concerning("platforms", [&] {
    if (given->object().empty()) refuse("name at least one, or leave the key out");
    if (given->object().size() > most_platforms) refuse("there are more than {}", most_platforms);
    for (const auto& member : given->object()) {
      check_platform_name(member.first, names);
      Platform& platform = platforms.emplace_back(Platform{names.emplace_back(member.first)});
      concerning(platform.name, [&] {
        const Json& settings = member.second;
        settings.allow_only({"profile", "defaults"});
        if (const Json* profile = settings.find("profile"))
          platform.apply_profile(*profile, recipes);
        platform.apply_defaults(root, recipes);
        platform.apply_defaults(settings, recipes);
      });
    }
  });
  return platforms;
}

/// The names of those that the job is for.
std::vector<std::string> platforms_of(const Json& job, const std::vector<std::string>& all) {
  const Json* given = job.find("platforms");
  const Json* shared = job.find("shared");
  if (shared != nullptr && concerning("shared", [&] { return shared->boolean(); })) {
    if (given != nullptr) refuse("a shared job has no \"platforms\"; leave one of the two out");
    return {""};
  }
  if (given == nullptr) return all.empty() ? std::vector<std::string>{""} : all;
  std::vector<std::string> names;
  concerning("platforms", [&] {
    for (const Json& name : given->items())
      require_platform(names.emplace_back(name.string()), all);
    if (names.empty()) refuse("name at least one, or leave the key out for all");
  });
  return names;
}

void refuse_loose_options(const Json& job, RecipeList recipes) {
  const Json* tool = job.find("tool");
  if (tool == nullptr) return;
  for (const OptionSpec* option : options_of(find_recipe(recipes, tool->string()))) {
    if (job.find(option->name) != nullptr) refuse("'{}' belongs inside \"options\"", option->name);
  }
}

/// But for its options.
Request parse_entry(const Json& job, RecipeList recipes) {
  refuse_loose_options(job, recipes);
  job.allow_only({"tool", "inputs", "exclude", "output", "options", "platforms", "shared"});
  const Recipe& recipe = find_recipe(recipes, job.at("tool").string());
  Request entry{.recipe = &recipe};
  for (std::string& pattern : paths_at(job, "inputs")) entry.inputs.push_back({std::move(pattern)});
  entry.excludes = paths_at(job, "exclude");
  if (recipe.inputs != Recipe::Inputs::none && job.find("inputs") == nullptr) {
    refuse("the key 'inputs' is missing");
  }
  if (const Json* output = job.find("output")) {
    if (recipe.output == Recipe::Output::none) refuse("{} writes no output", recipe.name);
    entry.output = concerning("output", [&] { return portable_path(*output); });
  }
  return entry;
}

void add_request(Platform& platform, Request entry, const Json& job) {
  Preset preset = platform.presets[entry.recipe];
  if (const Json* options = job.find("options")) {
    concerning("options", [&] { preset.apply(*entry.recipe, *options); });
  }
  entry.options = std::move(preset.options);
  entry.platform = platform.name;
  entry.has_implied_profile = preset.has_implied_profile;
  platform.requests.push_back(std::move(entry));
}

Manifest parse_root(const Json& root, RecipeList recipes) {
  // First, since a later version may have keys that this one does not know.
  const Json* version = root.find("version");
  if (version != nullptr &&
      concerning("version", [&] { return version->number(); }) != manifest_version) {
    refuse("the version is {}, but this Kiln reads version {}", version->dump(), manifest_version);
  }
  root.allow_only({"version", "defaults", "platforms", "jobs", "$schema"});
  if (version == nullptr)
    refuse("the key 'version' is missing; add \"version\": {}", manifest_version);
  Manifest manifest;
  std::vector<Platform> platforms = parse_platforms(root, recipes, manifest.platforms);
  const Json& jobs = root.at("jobs");
  if (!jobs.is_array()) refuse("'jobs' must be an array");
  for (const Json& job : jobs.array()) {
    const std::string label = fmt::format("job {}", manifest.tools.size() + 1);
    concerning(label, [&] {
      Request entry = parse_entry(job, recipes);
      entry.label = fmt::format("{} ({})", label, entry.recipe->name);
      manifest.tools.push_back(entry.recipe);
      const std::vector<std::string> names = platforms_of(job, manifest.platforms);
      for (Platform& platform : platforms) {
        if (std::ranges::count(names, platform.name) > 0) add_request(platform, entry, job);
      }
    });
  }
  for (Platform& platform : platforms) {
    std::ranges::move(platform.requests, std::back_inserter(manifest.requests));
  }
  return manifest;
}

}  // namespace

Manifest parse_manifest(std::string_view text, RecipeList recipes) {
  try {
    return parse_root(parse_edited_json(bytes_of(text)), recipes);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
}

}  // namespace kiln
