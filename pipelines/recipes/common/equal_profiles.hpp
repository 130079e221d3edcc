#pragma once

#include "kiln/pipelines/recipe/recipe.hpp"

// Jobs that differ only in a profile that changes nothing should have one key, so that platforms
// share their result.
namespace kiln {

/// What a tool does with `--profile`.
enum class ProfileUse {
  textures,  ///< It picks the formats of GPU containers.
  tables,    ///< It keeps its format.
  models,
};

/// Drops the job's profile if it changes nothing, and else spells it as the first that does the
/// same.
void settle_profile(Job& job, const OptionList& options, ProfileUse use);

/// The recipe, with that as the last step of its `complete`.
template <Recipe (*Make)(), ProfileUse Use = ProfileUse::textures>
Recipe profiled() {
  static const Recipe plain = Make();
  Recipe recipe = plain;
  recipe.complete = [](Job& job) {
    if (plain.complete != nullptr) plain.complete(job);
    settle_profile(job, plain.options, Use);
  };
  return recipe;
}

}  // namespace kiln
