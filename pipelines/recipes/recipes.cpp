#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln {

RecipeList all_recipes() {
  static const std::vector<Recipe> recipes{
      texture_recipe(), specular_recipe(), normal_recipe(),
      recolor_recipe(), fog_recipe(),      inspect_recipe(),
  };
  return recipes;
}

}  // namespace kiln
