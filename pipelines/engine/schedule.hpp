#pragma once

#include <vector>

#include "kiln/pipelines/engine/plan/plan.hpp"

namespace kiln {

/// The order in which a plan's jobs may run, by their indices.
struct Schedule {
  /// For each job, those whose outputs it reads.
  std::vector<std::vector<size_t>> needs;
  /// The jobs of a stage need only those of earlier stages.
  std::vector<std::vector<size_t>> stages;
};

/// Throws a usage error if two jobs would write one file (or two that differ only in letter case),
/// if an output would replace an input, or if jobs wait for each other. `extra_writes` are the
/// call's own files, such as its depfile.
Schedule make_schedule(const Plan& plan, std::span<const Path> extra_writes = {});

}  // namespace kiln
