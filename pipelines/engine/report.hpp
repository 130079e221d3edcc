#pragma once

#include <span>

#include "kiln/pipelines/engine/run.hpp"

namespace kiln {

std::string_view name_of(Status status);

/// The report that `--json` prints.
Json make_report(const Plan& plan, std::span<const JobResult> results);

}  // namespace kiln
