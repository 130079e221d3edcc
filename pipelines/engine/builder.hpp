#pragma once

#include <functional>
#include <stop_token>

#include "kiln/pipelines/engine/build_result.hpp"
#include "kiln/pipelines/engine/plan/plan.hpp"
#include "kiln/pipelines/engine/runners/runner.hpp"

namespace kiln {

struct BuildSettings {
  Mode mode = Mode::bake;
  bool force = false;
  bool fail_fast = false;
  Path cache;  ///< Empty for none.
  /// The files that the caller will write, such as a depfile. No job may.
  std::vector<Path> reports;
};

/// Called on the thread that builds.
struct BuildObserver {
  /// With the number of jobs that reports will list: before the first runs, and when it changes.
  std::function<void(size_t)> planned = [](size_t) {};
  std::function<void(const Job&, const JobResult&)> job_ended = [](const Job&, const JobResult&) {};
  /// A warning of no job.
  std::function<void(std::string_view)> warned = [](std::string_view) {};
  /// What the build is waiting for.
  std::function<void(std::string_view)> note = [](std::string_view) {};
};

namespace engine {

/// Decides which jobs must run and in what order, hands them to a runner, and keeps the build log.
class Builder {
 public:
  Builder(RecipeList recipes, const FileSource& source, Runner& runner, BuildObserver observer = {})
      : recipes_(recipes), source_(source), runner_(runner), observer_(std::move(observer)) {}

  /// Brings every output up to date. A job that fails stops only those that need its outputs. A
  /// stop ends the jobs under way and skips the rest. Throws a usage error, before any bake, for a
  /// plan that cannot work.
  BuildResult build(const Plan& plan, const BuildSettings& settings,
                    const std::stop_token& stop = {});

 private:
  class Build;

  RecipeList recipes_;
  const FileSource& source_;
  Runner& runner_;
  BuildObserver observer_;
  BuildLog log_in_memory_;  ///< For plans without an output folder.
};

}  // namespace engine
}  // namespace kiln
