#pragma once

#include <memory>

namespace kiln {

/// How many cores this process may run on.
int core_count();

/// While it lives, the process's parallel loops use at most `threads`, also those under way.
using ThreadLimit = std::shared_ptr<const void>;
ThreadLimit limit_threads(int threads);

}  // namespace kiln
