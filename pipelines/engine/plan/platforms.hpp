#pragma once

#include "kiln/pipelines/recipe/recipe.hpp"

namespace kiln {

/// A platform's name is a folder's, which must work on any system and hide among no options.
inline constexpr std::string_view platform_name_pattern =
    R"(^[^-. \\/:*?"<>|\x00-\x1f\x7f]([^\\/:*?"<>|\x00-\x1f\x7f]*[^. \\/:*?"<>|\x00-\x1f\x7f])?$)";
inline constexpr size_t longest_platform_name = 64;

/// Throws a usage error unless it is such a name, and names another folder than the `earlier` ones.
void check_platform_name(const std::string& name, std::span<const std::string> earlier);

/// Throws a usage error, with the nearest name, unless it is among the manifest's `platforms`.
void require_platform(const std::string& name, std::span<const std::string> platforms);

/// The option that a platform's "profile" sets. Null if no such tool takes it.
const OptionSpec* profile_option_of(RecipeList recipes);
const OptionSpec* profile_option_of(const Recipe& recipe);

}  // namespace kiln
