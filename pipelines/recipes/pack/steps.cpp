#include "kiln/pipelines/recipes/pack/steps.hpp"

#include <algorithm>

#include "kiln/core/glob.hpp"
#include "kiln/core/text.hpp"
#include "kiln/pipelines/engine/plan/request.hpp"
#include "kiln/pipelines/recipe/option_json.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln::pack {
namespace {

std::string relative_to(const Path& folder, const Path& path) {
  return std::filesystem::absolute(path).lexically_normal().lexically_relative(folder);
}

/// JSON holds only UTF-8.
bool is_text(const std::string& path) { return Json::parse(Json(path).dump()).string() == path; }

/// A manifest has no way to quote the star of Quake's liquids. So it stands as any one character,
/// and what else that matches is excluded.
void name_input(const Path& input, const Path& folder, FileReader& files, Json& entry,
                std::set<std::string>& unnamed) {
  std::string pattern = relative_to(folder, input);
  if (pattern.starts_with(chained_prefix) || !is_text(pattern)) unnamed.insert(pattern);
  std::ranges::replace(pattern, '*', '?');
  entry["inputs"].push_back(pattern);
  if (!has_wildcard(input.filename().string())) return;
  for (const FileSource::Entry& other : files.list(input.parent_path())) {
    if (other.name == input.filename() ||
        !glob_matches(Path(pattern).filename().string(), other.name))
      continue;
    if (has_wildcard(other.name)) {
      unnamed.insert(relative_to(folder, input));
    } else {
      entry["exclude"].push_back(other.name);
    }
  }
}

bool writes_a_folder(const Step& step) {
  return find_recipe(all_recipes(), step.tool).output == Recipe::Output::folder;
}

/// The paths that `kiln-build` would take for others go into `unnamed`.
Json manifest_entry(const Step& step, const Path& folder, FileReader& files,
                    std::set<std::string>& unnamed) {
  const auto checked = [&](std::string path) {
    if (has_placeholder(path) || !is_text(path)) unnamed.insert(path);
    return path;
  };
  Json entry = Json::Object{{"tool", step.tool}};
  if (!step.input.empty()) name_input(step.input, folder, files, entry, unnamed);
  if (!step.gathers.empty()) {
    entry["inputs"].push_back(fmt::format("{}{}/**", chained_prefix, step.gathers));
  }
  if (!step.output.empty())
    entry["output"] = checked(step.output) + (writes_a_folder(step) ? "/{stem}" : "");
  const OptionList options = options_of(find_recipe(all_recipes(), step.tool));
  const OptionValues values =
      OptionValues(step.options)
          .with_paths(options, [&](const OptionSpec&, const std::string& path) {
            return checked(relative_to(folder, path));
          });
  if (!values.given().empty()) entry["options"] = spell_options(options, values);
  return entry;
}

}  // namespace

std::vector<Job> jobs_of(std::span<const Step> steps, const Path& output_folder) {
  const auto in_folder = [&](const std::string& output) {
    return tidy_path(output_folder / output);
  };
  std::vector<Job> jobs;
  for (const Step& step : steps) {
    Job& job = jobs.emplace_back(Job{
        .tool = std::string(step.tool), .name = step.input, .options = OptionValues(step.options)});
    if (!step.input.empty()) job.inputs.push_back(step.input);
    if (!step.output.empty()) job.output = in_folder(step.output);
    if (writes_a_folder(step)) job.output /= step.input.stem();
    for (const std::string& output : step.names) job.needs.push_back({in_folder(output), true});
    for (const Step& other : step.gathers.empty() ? std::span<const Step>() : steps) {
      if (!other.output.starts_with(step.gathers + "/")) continue;
      if (job.name.empty()) job.name = other.output;
      job.needs.push_back({job.inputs.emplace_back(in_folder(other.output))});
    }
  }
  return jobs;
}

std::string manifest_of(std::span<const Step> steps, const Path& path, FileReader& files,
                        Warnings& warnings) {
  std::set<std::string> unnamed;
  const Path folder = real_path(path.parent_path());
  std::string text = R"({"version": 1, "jobs": [)";
  for (const Step& step : steps) {
    text += (&step == steps.data() ? "\n  " : ",\n  ") +
            manifest_entry(step, folder, files, unnamed).dump();
  }
  if (!unnamed.empty()) {
    warnings.push_back(fmt::format(
        "{}: it cannot name {}, such as '{}', since a manifest has no quotes for a word in braces, "
        "a wildcard or bytes that are not UTF-8; rename them, or run without --emit-manifest",
        path.string(), counted(unnamed.size(), "file"), *unnamed.begin()));
  }
  return text + "\n]}\n";
}

}  // namespace kiln::pack
