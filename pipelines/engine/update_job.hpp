#pragma once

#include "kiln/pipelines/engine/task.hpp"

namespace kiln {

/// What a worker does with a task. It runs an expansion, or brings a job's outputs up to date in
/// the cheapest way that is sure: by comparing contents, from the cache, or by a bake. Whatever is
/// thrown becomes the result's error. Empty if it `can_wait`, and another process is baking the
/// same just now.
std::optional<JobOutcome> update_job(const Task& task, RecipeList recipes, const FileSource& source,
                                     bool can_wait);

}  // namespace kiln
