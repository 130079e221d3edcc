#pragma once

#include "kiln/pipelines/engine/job_outcome.hpp"

namespace kiln {

/// How far to go for outputs that are not up to date. Where that is not far enough, the job is
/// `skipped`.
enum class Mode {
  dry_run,
  check,    ///< Also bakes aside, to compare outputs of which nothing is known.
  restore,  ///< Takes results from the cache.
  bake,
};

/// The same for all jobs of a build.
struct Policy {
  Mode mode = Mode::bake;
  bool force = false;
  Path cache;    ///< Empty if there is none.
  Path folder;   ///< Of the outputs. Empty for a call that writes files.
  Path staging;  ///< For temporaries. Empty unless a build log is being kept.
  Path scratch;  ///< For the outputs of helpers.
  bool has_several_jobs = false;
  /// If not empty, it holds what this build has baked, and is asked in place of `cache`.
  Path passing_cache;

  static auto fields(auto& self) {
    return std::tie(self.mode, self.force, self.cache, self.folder, self.staging, self.scratch,
                    self.has_several_jobs, self.passing_cache);
  }
};

/// All that a runner is told of a job.
struct Task {
  Job job;
  Policy policy;
  std::optional<JobOutcome> last;  ///< From the build log.
  std::vector<Path> failed_needs;  ///< The optional ones, which count as missing.

  static auto fields(auto& self) {
    return std::tie(self.job, self.policy, self.last, self.failed_needs);
  }
};

}  // namespace kiln
