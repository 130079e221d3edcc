#pragma once

#include "kiln/formats/text/json.hpp"
#include "kiln/pipelines/recipe/option.hpp"

namespace kiln {

/// Sets options from an object, key by key. Null takes one back to its built-in default.
void apply_options(const OptionList& options, const Json& given, OptionValues& values);

/// A string with `/` for its backslashes.
std::string portable_path(const Json& value);

}  // namespace kiln
