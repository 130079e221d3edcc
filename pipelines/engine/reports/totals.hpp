#pragma once

#include <map>

#include "kiln/pipelines/engine/build_result.hpp"

namespace kiln {

/// Of the outputs that are in place, whether this run baked them or not.
struct Total {
  size_t files = 0;
  uint64_t bytes = 0;
};

struct ToolTotals {
  Total all;
  std::map<std::string, Total> tools;  ///< Those that have written anything.
};

/// Of the whole build.
ToolTotals totals_of(const BuildResult& built);
/// Of one platform's jobs, or with an empty name of those that have none.
ToolTotals totals_of(const BuildResult& built, std::string_view platform);

}  // namespace kiln
