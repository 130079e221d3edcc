#include "kiln/pipelines/recipe/input_search.hpp"

#include <algorithm>

#include "kiln/core/glob.hpp"

namespace kiln {

InputSearch::InputSearch(FileReader& files, const Path& output_folder)
    : files_(files),
      output_folder_(output_folder.empty() ? Path() : files.source().real(output_folder)) {}

void InputSearch::walk(const Path& root, const std::string& below, size_t depth,
                       std::vector<std::string>& names) {
  const Path folder = root / below;
  if (depth == 0 || (!below.empty() && files_.source().real(folder) == output_folder_)) return;
  for (const FileSource::Entry& entry : files_.list(folder)) {
    if (entry.name.starts_with('.')) continue;
    if (entry.is_folder) {
      walk(root, below + entry.name + '/', depth - 1, names);
    } else {
      names.push_back(below + entry.name);
    }
  }
}

std::vector<std::string> InputSearch::find(const Path& folder, std::string_view pattern,
                                           std::span<const std::string_view> extensions) {
  const bool any_depth = pattern.find("**") != std::string_view::npos;
  std::vector<std::string> names;
  walk(folder, "", any_depth ? SIZE_MAX : std::ranges::count(pattern, '/') + 1, names);
  std::erase_if(names, [&](const auto& name) { return !is_wanted(name, pattern, extensions); });
  return names;
}

bool is_wanted(std::string_view name, std::string_view pattern,
               std::span<const std::string_view> extensions) {
  return (!pattern.ends_with('*') || std::ranges::count(extensions, extension_of(name)) > 0) &&
         glob_matches(pattern, name);
}

}  // namespace kiln
