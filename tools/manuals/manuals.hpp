#pragma once

#include <span>
#include <string>
#include <vector>

#include "kiln/tools/cli/help.hpp"

// The texts that are installed beside the commands, made from their option tables.
namespace kiln::manuals {

/// kiln(1), and kiln-TOOL(1).
std::string man_page(std::span<const Usage> tools);
std::string man_page(const Usage& tool);

/// Each completes both `kiln TOOL` and `kiln-TOOL`, but for fish only the former.
std::string bash_completion(std::span<const Usage> tools);
std::string zsh_completion(std::span<const Usage> tools);
std::string fish_completion(std::span<const Usage> tools);

/// Whether it is `--to`, whose values are the tool's, and not a field of the same name.
inline bool picks_extension(const OptionSpec& option) {
  return option.name == "to" && option.choices.empty();
}

/// The values that the option takes in this tool, if they can be listed.
inline std::vector<std::string> values_of(const OptionSpec& option, const Usage& tool) {
  if (picks_extension(option))
    return {tool.output_extensions.begin(), tool.output_extensions.end()};
  return option.kind == OptionKind::output_path ? std::vector<std::string>() : option.choices;
}

}  // namespace kiln::manuals
