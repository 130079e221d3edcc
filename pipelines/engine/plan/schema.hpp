#pragma once

#include "kiln/pipelines/recipe/recipe.hpp"

namespace kiln {

/// The manifest's JSON Schema, in draft 7, which editors know best.
Json make_manifest_schema(RecipeList recipes);

}  // namespace kiln
