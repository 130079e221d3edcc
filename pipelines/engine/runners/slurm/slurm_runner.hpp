#pragma once

#include "kiln/pipelines/engine/runners/slurm/job_array.hpp"

namespace kiln {

/// Does here all that needs no bake. When nothing else can go on, it submits the rest as one array.
class SlurmRunner final : public Runner {
 public:
  SlurmRunner(Runner& local, SlurmSettings settings)
      : local_(local), settings_(std::move(settings)) {}
  ~SlurmRunner() override { SlurmRunner::drop_waiting(); }

  void start(size_t ticket, Task task) override;
  Outcomes wait() override;
  bool is_idle() const override { return local_.is_idle() && misses_.empty() && !array_; }
  /// It cancels the array too, since most of that may be waiting.
  void drop_waiting() override;
  void cancel() override;

 private:
  Runner& local_;
  SlurmSettings settings_;
  std::map<size_t, Task> looked_up_;  ///< While the local runner tries the cache.
  std::map<size_t, Task> misses_;
  std::map<size_t, std::string> reasons_;
  std::optional<JobArray> array_;
};

}  // namespace kiln
