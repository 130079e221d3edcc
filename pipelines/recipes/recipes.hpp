#pragma once

#include "kiln/pipelines/recipe/recipe.hpp"

namespace kiln {

Recipe texture_recipe();
Recipe specular_recipe();
Recipe normal_recipe();
Recipe lightmap_recipe();
Recipe env_recipe();
Recipe brdf_recipe();
Recipe recolor_recipe();
Recipe fog_recipe();
Recipe model_recipe();
Recipe mrm_recipe();
Recipe crowd_recipe();
Recipe materials_recipe();
Recipe shader_recipe();
Recipe addon_recipe();
Recipe inspect_recipe();
Recipe pack_recipe();
/// A helper.
Recipe thumbnail_recipe();

/// Every tool, in the order that help lists them.
RecipeList all_recipes();

}  // namespace kiln
