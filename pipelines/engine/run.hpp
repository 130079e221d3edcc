#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "kiln/pipelines/engine/schedule.hpp"

namespace kiln {

enum class Status { baked, failed, skipped };

struct JobResult {
  Status status = Status::skipped;
  ReadRecord reads;
  std::vector<Path> outputs;  ///< Those that are now in place.
  Warnings warnings;
  std::optional<Error> error;
  Json stats = Json::Object();
  double seconds = 0;
};

/// Bakes and commits one job. Whatever it throws becomes the result's error.
JobResult run_job(const Job& job, const FileSource& source = disk());

/// Called as each job ends, never by two threads at once.
using JobObserver = std::function<void(const Job&, const JobResult&)>;

/// Runs the jobs on all threads. One that fails stops only those that need its outputs.
std::vector<JobResult> run_jobs(std::span<const Job> jobs, const Schedule& schedule,
                                const JobObserver& observe);

}  // namespace kiln
