#pragma once

#include "kiln/pipelines/recipe/recipe.hpp"
#include "kiln/pipelines/recipes/pack/targets.hpp"

// The jobs that `pack` adds besides those of the tools.
namespace kiln::pack {

/// An expansion into nothing, which refuses the call if the add-on would replace anything but an
/// earlier one for its target. It is apart from the survey, which need not run again whenever the
/// add-on has been written.
Job guard_job(const Path& archive, const Target& target);

/// Writes the text. A manifest is there to be edited, so one that differs is kept.
Job manifest_job(const Path& path, std::string text);

std::vector<Recipe> helper_recipes();

}  // namespace kiln::pack
