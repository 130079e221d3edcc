#pragma once

#include "kiln/pipelines/engine/run.hpp"

namespace kiln {

/// A file that this run wrote, and that another of its jobs read or looked for without waiting for
/// it, such as a baked texture that a model names.
std::optional<Path> find_late_side_file(const Plan& plan, const RunResult& run);

}  // namespace kiln
