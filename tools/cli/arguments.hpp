#pragma once

#include <string>
#include <vector>

#include "kiln/pipelines/recipe/option_values.hpp"

namespace kiln {

struct Arguments {
  std::vector<std::string> positional;
  OptionValues options;
};

/// Throws a usage error for a wrong value, or for an unknown flag, with the nearest known one.
Arguments parse_arguments(std::vector<std::string> words, const OptionList& known);

}  // namespace kiln
