#include "kiln/pipelines/recipes/pack/steps.hpp"

#include <algorithm>

#include "kiln/core/glob.hpp"
#include "kiln/pipelines/engine/plan/request.hpp"
#include "kiln/pipelines/recipe/option_json.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln::pack {
namespace {

std::string relative_to(const Path& folder, const Path& path) {
  return std::filesystem::absolute(path).lexically_normal().lexically_relative(folder);
}

/// A manifest has no way to quote the star of Quake's liquids. So it stands as any one character,
/// and what else that matches is excluded.
void name_input(const Path& input, const Path& folder, Json& entry) {
  std::string pattern = relative_to(folder, input);
  std::ranges::replace(pattern, '*', '?');
  entry["inputs"].push_back(pattern);
  if (!has_wildcard(input.filename().string())) return;
  for (const FileSource::Entry& other : disk().list(input.parent_path())) {
    if (!has_wildcard(other.name) && glob_matches(Path(pattern).filename().string(), other.name)) {
      entry["exclude"].push_back(other.name);
    }
  }
}

Json manifest_entry(const Step& step, const Path& folder) {
  Json entry = Json::Object{{"tool", step.tool}};
  if (!step.input.empty()) name_input(step.input, folder, entry);
  if (!step.gathers.empty()) {
    entry["inputs"].push_back(fmt::format("{}{}/**", chained_prefix, step.gathers));
  }
  if (!step.output.empty()) entry["output"] = step.output;
  const OptionList options = options_of(find_recipe(all_recipes(), step.tool));
  for (const auto& [name, value] : step.options.object()) {
    const OptionSpec& option = find_option(options, name);
    if (option.kind != OptionKind::input_path) {
      entry["options"][name] = value;
    } else if (!option.repeatable) {
      entry["options"][name] = relative_to(folder, value.string());
    } else {
      for (const Json& path : value.array()) {
        entry["options"][name].push_back(relative_to(folder, path.string()));
      }
    }
  }
  return entry;
}

}  // namespace

std::vector<Job> jobs_of(std::span<const Step> steps, const Path& output_folder) {
  std::vector<Job> jobs;
  for (const Step& step : steps) {
    Request request{.recipe = &find_recipe(all_recipes(), step.tool),
                    .output = step.output,
                    .write_base = output_folder};
    // Files are named only in the finished job, where braces in a path are no placeholders.
    const OptionList known = options_of(*request.recipe);
    Json options = Json::Object();
    Json files = Json::Object();
    for (const auto& [name, value] : step.options.object()) {
      (find_option(known, name).kind == OptionKind::input_path ? files : options)[name] = value;
    }
    for (const std::string& output : step.names) {
      options["if-baked"].push_back(std::string(chained_prefix) + output);
    }
    apply_options(known, options, request.options);
    if (!step.input.empty())
      request.inputs.push_back({step.input, {}, step.input.generic_string()});
    for (const Step& other : step.gathers.empty() ? std::span<const Step>() : steps) {
      if (!other.output.starts_with(step.gathers + "/")) continue;
      request.inputs.push_back({tidy_path(output_folder / other.output), {}, other.output, true});
    }
    for (Job& job : make_jobs(request)) {
      apply_options(known, files, job.options);
      jobs.push_back(std::move(job));
    }
  }
  return jobs;
}

std::string manifest_of(std::span<const Step> steps, const Path& path) {
  const Path folder = real_path(path.parent_path());
  std::string text = R"({"version": 1, "jobs": [)";
  for (const Step& step : steps) {
    text += (&step == steps.data() ? "\n  " : ",\n  ") + manifest_entry(step, folder).dump();
  }
  return text + "\n]}\n";
}

}  // namespace kiln::pack
