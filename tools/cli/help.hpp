#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/pipelines/recipe/option.hpp"

namespace kiln {

/// All that help says of one tool.
struct Usage {
  std::string_view name;
  std::string_view summary;
  std::string arguments;
  std::vector<std::string_view> examples;
  OptionList options;
  std::span<const std::string_view> output_extensions;
  OptionList unlisted;  ///< Accepted, but of no use to this tool.
};

std::string describe_tool(const Usage& usage, const OptionList& shared_options);
std::string describe_tools(std::span<const Usage> tools);

}  // namespace kiln
