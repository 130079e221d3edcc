#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "kiln/pipelines/engine/runners/pool.hpp"
#include "kiln/pipelines/engine/settle.hpp"

namespace kiln {

struct SlurmSettings {
  /// The command that runs a chunk on a node, given the chunk's file as a further argument.
  std::vector<std::string> node_command;
  std::vector<std::string> sbatch_arguments;
  std::optional<int> chunk_size;  ///< In jobs.
};

/// Jobs that need none of each other's outputs.
struct Stage {
  std::span<const Job> all_jobs;
  std::span<const size_t> jobs;
  Policy policy;
  Budget budget;
  /// Returns whether to go on.
  std::function<bool(size_t job, Settlement)> settled;
  std::function<void(std::string_view)> note;
};

/// Submits the stage as one job array, and waits for it. Each job is judged by the record that its
/// node wrote, and fails if there is none. Throws an `io` error if Slurm does not take the array.
void bake_with_slurm(const Stage& stage, const SlurmSettings& settings);

}  // namespace kiln
