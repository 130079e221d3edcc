#pragma once

#include "kiln/pipelines/engine/runners/worker_pool.hpp"

// A chunk is a file with all that a node needs to bake some jobs. Each attempt at it appends their
// tickets and outcomes, sealed, to a file of its own in `results_folder`.
namespace kiln {

using Tasks = std::vector<std::pair<size_t, Task>>;  ///< With their tickets.

Bytes encode_chunk(const Tasks& tasks, const Budget& budget);

inline Path results_folder(const Path& chunk) { return chunk.parent_path() / "results"; }

/// Returns whether all its jobs were done. Throws if the chunk is damaged, or is for another Kiln.
bool run_chunk(const Path& chunk, RecipeList recipes, const FileSource& source);

}  // namespace kiln
