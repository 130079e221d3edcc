#include "kiln/pipelines/engine/plan/command_plan.hpp"

#include "kiln/core/glob.hpp"
#include "kiln/formats/os/path_text.hpp"
#include "kiln/pipelines/recipe/input_search.hpp"

namespace kiln {
namespace {

/// The files that were named, and those in the folders that were.
std::vector<Input> find_inputs(const Recipe& recipe, std::span<const std::string> names,
                               const Path& output_folder, const FileSource& source, Plan& plan) {
  FileReader files(source);
  InputSearch search(files, output_folder);
  std::vector<Input> inputs;
  const auto add = [&](const Path& path, std::string_view dir) {
    const Path tidy = tidy_path(path);
    inputs.push_back({tidy, std::string(dir.substr(0, dir.rfind('/'))), tidy.native()});
  };
  for (const std::string& name : names) {
    if (name.empty()) refuse("an input's name is empty");
    if (recipe.inputs == Recipe::Inputs::packs) {
      inputs.push_back({name, "", name});
      continue;
    }
    if (has_wildcard(name) && !source.exists(name)) {
      plan.warnings.push_back(name + ": only the shell and manifests expand globs; name a folder");
    }
    if (!source.is_folder(name)) {
      add(name, "");
      continue;
    }
    const std::vector<std::string> found = search.find(name, "**", recipe.input_extensions);
    if (found.empty())
      plan.warnings.push_back(name + ": the folder holds no file that this tool reads");
    for (const std::string& file : found) add(fmt::format("{}/{}", name, file), folder_part(file));
  }
  plan.note_sources(files.record());
  return inputs;
}

void warn_if_folder_is_named_like_a_file(const Request& request, const FileSource& source,
                                         Plan& plan) {
  const std::string extension = extension_of(request.output);
  if ((extension.size() != 3 && extension.size() != 4) || source.is_folder(request.output)) return;
  const std::string files = request.recipe->output == Recipe::Output::folder
                                ? "whole folders"
                                : "no " + extension + " files";
  plan.warnings.push_back(
      fmt::format("{}: this tool writes {}, so that is a folder", request.output, files));
}

}  // namespace

Plan plan_command(Request request, std::span<const std::string> inputs, const FileSource& source) {
  const Recipe& recipe = *request.recipe;
  Plan plan;
  const Path fixed_part = request.output.substr(0, request.output.find('{'));
  const bool is_file = names_a_file(recipe, request.output);
  std::vector<Input> found =
      find_inputs(recipe, inputs, is_file ? fixed_part.parent_path() : fixed_part, source, plan);
  if (found.empty() && recipe.inputs != Recipe::Inputs::none) {
    refuse("{}", plan.warnings.empty() ? "name at least one input" : plan.warnings.front());
  }
  if (!recipe.draws_preview && request.options.has(preview_option)) {
    plan.warnings.emplace_back("this tool has nothing to draw, so --preview writes no file");
  }
  if (recipe.project_name != nullptr) {
    const Job job = jobs_for(request, found, source).front().batch.front();
    const std::string name = recipe.project_name(job);
    if (!name.empty()) plan.project = {job.output, name, true};
  } else if (!is_file && recipe.output != Recipe::Output::none) {
    warn_if_folder_is_named_like_a_file(request, source, plan);
    plan.project.folder =
        tidy_path(fixed_part == request.output ? fixed_part : fixed_part.parent_path());
  }
  request.inputs.push_back({"", std::move(found)});
  plan.requests.push_back(std::move(request));
  return plan;
}

}  // namespace kiln
