#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln {

RecipeList all_recipes() {
  // clang-format off
  static const std::vector<Recipe> recipes{
      texture_recipe(),
      specular_recipe(),
      normal_recipe(),
      lightmap_recipe(),
      env_recipe(),
      brdf_recipe(),
      recolor_recipe(),
      fog_recipe(),
      model_recipe(),
      mrm_recipe(),
      crowd_recipe(),
      materials_recipe(),
      shader_recipe(),
      addon_recipe(),
      inspect_recipe(),
      pack_recipe(),
  };
  // clang-format on
  return recipes;
}

}  // namespace kiln
