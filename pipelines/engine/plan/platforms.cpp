#include "kiln/pipelines/engine/plan/platforms.hpp"

#include <algorithm>

#include "kiln/core/text.hpp"

namespace kiln {

void check_platform_name(const std::string& name, std::span<const std::string> earlier) {
  const auto is_control = [](unsigned char letter) { return letter < ' ' || letter == 0x7F; };
  if (name.empty() || name.size() > longest_platform_name) {
    refuse("a platform's name needs 1 to {} bytes", longest_platform_name);
  }
  if (name.find_first_of("-. ") == 0 || name.ends_with('.') || name.ends_with(' ') ||
      name.find_first_of(R"(\/:*?"<>|)") != std::string::npos ||
      std::ranges::any_of(name, is_control)) {
    refuse(R"('{}' cannot name a platform's folder; leave out \ / : * ? " < > |, a dash at the )"
           "start, and dots and spaces at either end",
           printable(name));
  }
  const auto twin = std::ranges::find(earlier, fold_case(name), fold_case);
  if (twin != earlier.end()) {
    refuse("'{}' and '{}' are one folder where letter case does not count", *twin, name);
  }
}

void require_platform(const std::string& name, std::span<const std::string> platforms) {
  if (platforms.empty()) refuse("unknown platform '{}'; the manifest has no \"platforms\"", name);
  if (std::ranges::count(platforms, name) == 0) refuse_unknown("platform", name, platforms);
}

const OptionSpec* profile_option_of(const Recipe& recipe) {
  const auto found = std::ranges::find(recipe.options, "profile", &OptionSpec::name);
  return found != recipe.options.end() ? *found : nullptr;
}

const OptionSpec* profile_option_of(RecipeList recipes) {
  for (const Recipe& recipe : recipes) {
    if (const OptionSpec* option = profile_option_of(recipe)) return option;
  }
  return nullptr;
}

}  // namespace kiln
