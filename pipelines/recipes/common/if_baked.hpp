#pragma once

#include <set>

#include "kiln/pipelines/recipe/recipe.hpp"

// For recipes that name other jobs' outputs, and must not name one that failed. Such an output is
// an optional need of the job, which users spell as `--if-baked`.
namespace kiln {

extern const Option<Path> if_baked_option;

/// For `Recipe::complete`.
void make_needs_of_if_baked(Job& job);

std::set<Path> find_unbaked(Bake& bake);

}  // namespace kiln
