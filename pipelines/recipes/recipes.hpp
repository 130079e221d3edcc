#pragma once

#include "kiln/pipelines/recipe/recipe.hpp"

namespace kiln {

// Each tool has a namespace, since many have a `size` or a `check`.
// clang-format off
namespace texture_tool { Recipe recipe(); }
namespace specular_tool { Recipe recipe(); }
namespace normal_tool { Recipe recipe(); }
namespace lightmap_tool { Recipe recipe(); }
namespace env_tool { Recipe recipe(); }
namespace brdf_tool { Recipe recipe(); }
namespace recolor_tool { Recipe recipe(); }
namespace fog_tool { Recipe recipe(); }
namespace model_tool { Recipe recipe(); }
namespace mrm_tool { Recipe recipe(); }
namespace crowd_tool { Recipe recipe(); }
namespace materials_tool { Recipe recipe(); }
namespace shader_tool { Recipe recipe(); }
namespace addon_tool { Recipe recipe(); }
namespace inspect_tool { Recipe recipe(); }
namespace pack_tool { Recipe recipe(); }
// clang-format on

/// A helper.
Recipe thumbnail_recipe();

/// Every tool, in the order that help lists them.
RecipeList all_recipes();

}  // namespace kiln
