#include "kiln/pipelines/engine/store/job_key.hpp"

#include <algorithm>

#include "kiln/formats/versions/versions.hpp"

namespace kiln {
namespace {

/// Without `--join` and `--to`, which have done their work once the job is made.
OptionList options_in_key(const Recipe& recipe) {
  OptionList options = all_options_of(recipe);
  std::erase(options, &join_option);
  std::erase(options, &to_option);
  return options;
}

std::string in_words(const OptionSpec& option, const Json* given) {
  if (given == nullptr) return option.fallback;
  return given->is_string() ? given->string() : given->dump();
}

}  // namespace

JobKey JobKey::of(const Recipe& recipe, const Job& job, const PortablePaths& paths) {
  const auto name = [&](const OptionSpec&, const std::string& path) { return paths.name_of(path); };
  return {build_identity(), job.tool, job.extension, hash_content(bytes_of(paths.layout())),
          job.options.with_paths(options_in_key(recipe), name).given()};
}

std::string JobKey::describe_change(const JobKey& before, const Recipe& recipe) const {
  constexpr size_t longest_told = 80;
  if (kiln != before.kiln) return "Kiln or a library has changed";
  for (const OptionSpec* option : options_in_key(recipe)) {
    const Json* old_value = before.options.find(option->name);
    const Json* new_value = options.find(option->name);
    if (old_value == nullptr ? new_value == nullptr : new_value && *old_value == *new_value)
      continue;
    if (std::ranges::count(recipe.internal_options, option) > 0) {
      return fmt::format("its {} have changed", option->name);
    }
    const std::string from = in_words(*option, old_value);
    const std::string to = in_words(*option, new_value);
    if (from.empty() || to.empty() || from == to) {
      return fmt::format("--{} is {} given", option->name, new_value ? "now" : "no longer");
    }
    if (from.size() + to.size() > longest_told)
      return fmt::format("--{} has changed", option->name);
    return fmt::format("--{} has changed from {} to {}", option->name, from, to);
  }
  return files != before.files ? "the list of its files has changed"
                               : "the kind of output has changed";
}

}  // namespace kiln
