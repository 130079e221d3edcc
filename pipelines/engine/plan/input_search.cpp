#include "kiln/pipelines/engine/plan/input_search.hpp"

#include <algorithm>

#include "kiln/core/glob.hpp"

namespace kiln {

InputSearch::InputSearch(const FileSource& source, const Path& output_folder)
    : source_(source), output_folder_(output_folder.empty() ? Path() : real_path(output_folder)) {}

void InputSearch::walk(const Path& root, const Path& below, size_t depth,
                       std::vector<Path>& files) {
  const Path folder = root / below;
  if (depth == 0 || (!below.empty() && real_path(folder) == output_folder_)) return;
  searched_.push_back(folder);
  for (const auto& [name, is_folder] : source_.list(folder)) {
    if (name.starts_with('.')) continue;
    if (is_folder) {
      walk(root, below / name, depth - 1, files);
    } else {
      files.push_back(below / name);
    }
  }
}

std::vector<Path> InputSearch::find(const Path& folder, std::string_view pattern,
                                    std::span<const std::string_view> extensions) {
  const bool any_depth = pattern.find("**") != std::string_view::npos;
  std::vector<Path> files;
  walk(folder, {}, any_depth ? SIZE_MAX : std::ranges::count(pattern, '/') + 1, files);
  std::erase_if(files, [&](const Path& file) { return !is_wanted(file, pattern, extensions); });
  return files;
}

bool is_wanted(const Path& file, std::string_view pattern,
               std::span<const std::string_view> extensions) {
  return (!pattern.ends_with('*') || std::ranges::count(extensions, extension_of(file)) > 0) &&
         glob_matches(pattern, file.generic_string());
}

}  // namespace kiln
