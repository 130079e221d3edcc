#pragma once

#include "kiln/pipelines/recipe/option_values.hpp"

// Options as a manifest spells them.
namespace kiln {

/// Sets options from an object, key by key. Null takes one back to its built-in default.
void apply_options(const OptionList& options, const Json& given, OptionValues& values);

/// The object that gives these values, which must be such as `apply_options` takes as they are.
Json spell_options(const OptionList& options, const OptionValues& values);

/// A string with `/` for its backslashes.
std::string portable_path(const Json& value);

}  // namespace kiln
