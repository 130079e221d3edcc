#pragma once

#include "kiln/pipelines/recipe/recipe.hpp"

namespace kiln {

/// What a recipe works with while it turns the jobs of one request into those that are to be baked.
/// It may read and list through `files`, and writes nothing. A usage error refuses the whole call.
struct Expansion {
  const Job& job;  ///< Its `batch` is what there is to expand.
  FileReader& files;
  RecipeList recipes;
  /// The output folder of the whole call, if it has one. No search should enter it.
  const Path& output_folder;
  /// Where jobs of helpers put the files that only other jobs read.
  const Path& scratch_folder;

  std::vector<Job> jobs;
  Warnings warnings;
  /// Further members of the report.
  Json findings = Json::Object();
  /// What the call will have done, if it has no other jobs than those of helpers.
  std::string summary;

  /// A job of any tool. Its options are checked, and an empty `extension` is filled in.
  void add(Job added);

  /// For a recipe that must read what the batch waits for. If those files may be yet to come, this
  /// has `batch` expanded again once they are there, and returns true.
  bool put_off(std::vector<Job> batch);
};

}  // namespace kiln
