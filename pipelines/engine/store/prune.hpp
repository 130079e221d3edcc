#pragma once

#include "kiln/pipelines/engine/store/cache.hpp"

namespace kiln {

struct Pruned {
  size_t files_removed = 0;
  uint64_t bytes_removed = 0;
  uint64_t bytes_left = 0;
  Warnings warnings;  ///< Of what it was not allowed to remove.
};

/// Removes entries, the least recently used first, until they hold at most `bytes`. Builds may use
/// the cache meanwhile. It touches no file that is not named as the cache names its own.
Pruned prune(const Cache& cache, uint64_t bytes, bool may_remove);

}  // namespace kiln
