#include "kiln/pipelines/recipes/recipes.hpp"

#include "kiln/pipelines/recipes/common/equal_profiles.hpp"

namespace kiln {

RecipeList all_recipes() {
  // clang-format off
  static const std::vector<Recipe> recipes{
      profiled<texture_tool::recipe>(),
      profiled<specular_tool::recipe>(),
      profiled<normal_tool::recipe>(),
      profiled<lightmap_tool::recipe>(),
      profiled<env_tool::recipe>(),
      profiled<brdf_tool::recipe, ProfileUse::tables>(),
      profiled<recolor_tool::recipe>(),
      profiled<fog_tool::recipe, ProfileUse::tables>(),
      profiled<model_tool::recipe, ProfileUse::models>(),
      profiled<mrm_tool::recipe, ProfileUse::models>(),
      profiled<crowd_tool::recipe, ProfileUse::models>(),
      materials_tool::recipe(),
      shader_tool::recipe(),
      addon_tool::recipe(),
      inspect_tool::recipe(),
      pack_tool::recipe(),
  };
  // clang-format on
  return recipes;
}

}  // namespace kiln
