#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "kiln/pipelines/engine/result.hpp"
#include "kiln/pipelines/engine/runners/slurm/submit.hpp"
#include "kiln/pipelines/engine/schedule.hpp"

namespace kiln {

struct RunSettings {
  enum class Mode {
    build,
    dry_run,
    check,  ///< A dry run that leaves no doubt.
  };

  Mode mode = Mode::build;
  bool force = false;
  bool fail_fast = false;
  Path cache;  ///< Empty for none.
  Budget budget;
  std::optional<SlurmSettings> slurm;
};

struct RunObserver {
  std::function<void(const Job&, const JobResult&)> job_ended = [](const Job&, const JobResult&) {};
  /// What the run is waiting for.
  std::function<void(std::string_view)> note = [](std::string_view) {};
};

struct RunResult {
  std::vector<JobResult> jobs;
  std::vector<Path> removed;  ///< Outputs that no job writes any more.
  Warnings warnings;          ///< Those of no job.
};

/// Brings every output up to date. A job that fails stops only those that need its outputs.
RunResult run_plan(const Plan& plan, const Schedule& schedule, const RunSettings& settings,
                   const RunObserver& observer);

}  // namespace kiln
