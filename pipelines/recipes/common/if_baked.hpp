#pragma once

#include <set>

#include "kiln/pipelines/recipe/recipe.hpp"

// For recipes that name other jobs' outputs, and must not name one that failed.
namespace kiln {

inline Option<Path> make_if_baked_option() {
  Option<Path> option =
      input_option("if-baked", "An image that materials are to name only if it exists.");
  option.repeatable = true;
  return option;
}

inline std::set<Path> find_unbaked(Bake& bake, const Option<Path>& if_baked) {
  std::set<Path> unbaked;
  for (const Path& path : bake.options.all(if_baked)) {
    // Only what is read counts for the cache.
    if (!bake.files.read_if_present(path)) unbaked.insert(path);
  }
  return unbaked;
}

}  // namespace kiln
