#include "kiln/pipelines/recipes/recipes.hpp"

#include "kiln/pipelines/recipes/common/equal_profiles.hpp"

namespace kiln {

RecipeList all_recipes() {
  // clang-format off
  static const std::vector<Recipe> recipes{
      profiled<texture_recipe>(),
      profiled<specular_recipe>(),
      profiled<normal_recipe>(),
      profiled<lightmap_recipe>(),
      profiled<env_recipe>(),
      profiled<brdf_recipe, ProfileUse::tables>(),
      profiled<recolor_recipe>(),
      profiled<fog_recipe, ProfileUse::tables>(),
      profiled<model_recipe, ProfileUse::models>(),
      profiled<mrm_recipe, ProfileUse::models>(),
      profiled<crowd_recipe, ProfileUse::models>(),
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
