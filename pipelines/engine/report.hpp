#pragma once

#include <span>

#include "kiln/pipelines/engine/run.hpp"

namespace kiln {

std::string_view name_of(Status status);

/// The report that `--json` prints. `warnings` are those that belong to no job.
Json make_report(std::span<const Job> jobs, std::span<const JobResult> results,
                 const Warnings& warnings);

}  // namespace kiln
