#pragma once

#include "kiln/pipelines/engine/plan/request.hpp"

namespace kiln {

inline constexpr int manifest_version = 1;

/// A request for each item of "jobs", with the defaults applied and `/` in all paths. Nothing is
/// looked for on disk yet. Throws a usage error for anything that it does not understand.
std::vector<Request> parse_manifest(std::string_view text, RecipeList recipes);

}  // namespace kiln
