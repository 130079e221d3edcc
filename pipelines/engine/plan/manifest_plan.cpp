#include "kiln/pipelines/engine/plan/manifest_plan.hpp"

#include <algorithm>
#include <map>

#include "kiln/core/glob.hpp"
#include "kiln/formats/os/path_text.hpp"
#include "kiln/pipelines/engine/plan/manifest.hpp"
#include "kiln/pipelines/engine/plan/platforms.hpp"
#include "kiln/pipelines/recipe/input_search.hpp"

namespace kiln {
namespace {

Input input_on_disk(const Path& path, const Path& project) {
  std::error_code ignored;
  const auto whole = [&](const Path& any) {
    return tidy_path(std::filesystem::absolute(tidy_path(any), ignored)).lexically_normal();
  };
  return input_named(tidy_path(path), whole(path).lexically_relative(whole(project)));
}

std::vector<Input> find_on_disk(const std::string& pattern, const Request& request,
                                InputSearch& search, const FileSource& source) {
  const size_t wildcard = pattern.find_first_of("*?");
  // The folders before the first wildcard need no search.
  const size_t fixed =
      wildcard == std::string::npos ? pattern.size() : pattern.rfind('/', wildcard) + 1;
  const Path given = tidy_path(request.read_base / pattern.substr(0, fixed));
  const Path start = source.find_any_case(given).value_or(given);
  // With a closing slash, an archive is a folder.
  if (!has_wildcard(pattern) && (request.recipe->inputs == Recipe::Inputs::packs ||
                                 !source.is_folder(pattern.ends_with('/') ? start / "" : start))) {
    return {input_on_disk(start, request.read_base)};
  }
  const std::string rest = has_wildcard(pattern) ? tidy_path(pattern.substr(fixed)).string() : "**";
  // What holds for a folder is worked out once for all files in it.
  std::vector<Input> inputs;
  std::optional<std::string> folder;
  Input first;
  for (const std::string& file : search.find(start, rest, request.recipe->input_extensions)) {
    if (folder_part(file) != folder) {
      folder = folder_part(file);
      first = input_on_disk(start / file, request.read_base);
    }
    inputs.push_back({std::string(folder_part(first.path.native())).append(name_part(file)),
                      first.dir, std::string(folder_part(first.name)).append(name_part(file))});
  }
  return inputs;
}

void take_requests(Manifest manifest, std::span<const std::string> wanted, Plan& plan) {
  for (const std::string& name : wanted) require_platform(name, manifest.platforms);
  const auto is_left_out = [&](const std::string& name) {
    return !name.empty() && !wanted.empty() && std::ranges::count(wanted, name) == 0;
  };
  for (const std::string& name : manifest.platforms) {
    (is_left_out(name) ? plan.platforms_left_out : plan.platforms).push_back(name);
  }
  plan.requests = std::move(manifest.requests);
  std::erase_if(plan.requests, [&](const Request& each) { return is_left_out(each.platform); });
}

}  // namespace

Path manifest_of(const ManifestCall& call, const FileSource& source) {
  return source.is_folder(call.manifest) ? call.manifest / "kiln.json" : call.manifest;
}

Path output_folder_of(const ManifestCall& call, const FileSource& source) {
  return tidy_path(call.output_folder.value_or(manifest_of(call, source).parent_path() / "baked"));
}

Plan plan_manifest(const ManifestCall& call, RecipeList recipes, FileReader& files) {
  const FileSource& source = files.source();
  const Path manifest = manifest_of(call, source);
  const Path folder = output_folder_of(call, source);
  Plan plan{.project = {folder, way_to(manifest, folder, source), true, manifest}};
  Bytes text;
  try {
    text = files.read(manifest);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  InputSearch search(files, folder);
  concerning(manifest.string(), [&] {
    take_requests(parse_manifest(text_of(text), recipes), call.platforms, plan);
    std::map<std::string_view, const Request*> searched;  // By label, for all its platforms.
    for (Request& request : plan.requests) {
      request.read_base = manifest.parent_path();
      request.write_base = request.platform.empty() ? folder : tidy_path(folder / request.platform);
      if (const auto [first, is_new] = searched.try_emplace(request.label, &request); !is_new) {
        request.inputs = first->second->inputs;
        continue;
      }
      for (Request::Pattern& pattern : request.inputs) {
        if (!pattern.is_chained())
          pattern.found = find_on_disk(pattern.text, request, search, source);
      }
    }
  });
  plan.note_sources(files.record());
  return plan;
}

}  // namespace kiln
