#pragma once

#include "kiln/pipelines/engine/runners/slurm/submit.hpp"

// A chunk is a file with all that a node needs to bake some jobs. Each attempt at it appends its
// jobs' settlements, sealed, to a file of its own in `results_folder`.
namespace kiln {

/// `jobs` index the stage's `all_jobs`.
Bytes encode_chunk(const Stage& stage, std::span<const size_t> jobs);

inline Path results_folder(const Path& chunk) { return chunk.parent_path() / "results"; }

/// Returns whether all its jobs were done. Throws if the chunk is damaged, or is for another Kiln.
bool run_chunk(const Path& chunk, RecipeList recipes);

}  // namespace kiln
