#include "kiln/pipelines/engine/plan/plan.hpp"

#include <set>

#include "kiln/core/glob.hpp"
#include "kiln/pipelines/engine/plan/input_search.hpp"

namespace kiln {
namespace {

/// Adds the files that were named, and those in the folders that were.
void add_inputs(Request& request, std::span<const std::string> inputs, InputSearch& search,
                Plan& plan) {
  std::set<Path> seen;
  const auto add = [&](const Path& path, const Path& dir) {
    const Path tidy = tidy_path(path);
    // A joined job may want one file twice, as two faces of a cube.
    if (seen.insert(tidy).second || request.options.get(join_option)) {
      request.inputs.push_back({tidy, dir, tidy.generic_string()});
    }
  };
  for (const std::string& input : inputs) {
    if (input.empty()) refuse("an input's name is empty");
    if (has_wildcard(input) && !disk().exists(input)) {
      plan.warnings.push_back(input + ": only the shell and manifests expand globs; name a folder");
    }
    if (!disk().is_folder(input)) {
      add(input, {});
      continue;
    }
    const std::vector<Path> files = search.find(input, "**", request.recipe->input_extensions);
    if (files.empty())
      plan.warnings.push_back(input + ": the folder holds no file that this tool reads");
    for (const Path& file : files) add(input / file, file.parent_path());
  }
}

void warn_if_folder_is_named_like_a_file(const Request& request, Plan& plan) {
  const std::string extension = extension_of(request.output);
  if ((extension.size() != 3 && extension.size() != 4) || disk().is_folder(request.output)) return;
  const std::string files = request.recipe->output == Recipe::Output::folder
                                ? "whole folders"
                                : "no " + extension + " files";
  plan.warnings.push_back(
      fmt::format("{}: this tool writes {}, so that is a folder", request.output, files));
}

}  // namespace

Plan plan_command(Request request, std::span<const std::string> inputs) {
  const Recipe& recipe = *request.recipe;
  Plan plan;
  const Path fixed_part = request.output.substr(0, request.output.find('{'));
  const bool is_file = names_a_file(recipe, request.output);
  InputSearch search(disk(), is_file ? fixed_part.parent_path() : fixed_part);
  add_inputs(request, inputs, search, plan);
  if (request.inputs.empty() && recipe.inputs != Recipe::Inputs::none) {
    refuse("{}", plan.warnings.empty() ? "name at least one input" : plan.warnings.front());
  }
  if (!is_file) warn_if_folder_is_named_like_a_file(request, plan);
  if (!recipe.draws_preview && request.options.has(preview_option)) {
    plan.warnings.emplace_back("this tool has nothing to draw, so --preview writes no file");
  }
  plan.jobs = make_jobs(request);
  plan.sources = search.searched();
  if (!is_file && recipe.output != Recipe::Output::none) {
    plan.folder = tidy_path(fixed_part == request.output ? fixed_part : fixed_part.parent_path());
  }
  return plan;
}

}  // namespace kiln
