#pragma once

#include "kiln/pipelines/recipe/option.hpp"

namespace kiln {

/// Any text, and by default none.
inline Option<std::string> text_option(std::string name, std::string help) {
  return {{.name = std::move(name), .value_name = "TEXT", .help = std::move(help)},
          [](std::string_view text) { return std::string(text); }};
}

}  // namespace kiln
