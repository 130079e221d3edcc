#include "kiln/pipelines/engine/runners/slurm/slurm_runner.hpp"

namespace kiln {

void SlurmRunner::start(size_t ticket, Task task) {
  if (task.policy.mode == Mode::bake && !task.job.is_expansion()) {
    looked_up_[ticket] = task;
    task.policy.mode = Mode::restore;
  }
  local_.start(ticket, std::move(task));
}

Runner::Outcomes SlurmRunner::wait() {
  Outcomes outcomes;
  if (!local_.is_idle()) {
    for (auto& ended : local_.wait()) {
      auto task = looked_up_.extract(ended.first);
      if (task && ended.second.result.status == Status::skipped) {
        reasons_[ended.first] = ended.second.result.reason;
        misses_.insert(std::move(task));
      } else {
        outcomes.push_back(std::move(ended));
      }
    }
    return outcomes;
  }
  if (!array_) {
    const std::map<size_t, Task> tasks = std::exchange(misses_, {});
    array_.emplace(Tasks(tasks.begin(), tasks.end()), settings_);
  }
  outcomes = array_->collect();
  if (array_->is_over()) array_.reset();
  for (auto& [ticket, outcome] : outcomes) {
    // It was not in the cache when it was submitted, so an earlier attempt or a twin has baked it.
    if (outcome.result.is_done()) outcome.result.status = Status::baked;
    outcome.result.reason = reasons_[ticket];
    // Another machine's clock and inodes prove nothing.
    outcome.trace.forget_stamps();
    outcome.witnesses = {Witness()};
  }
  return outcomes;
}

void SlurmRunner::drop_waiting() {
  local_.drop_waiting();
  looked_up_.clear();
  misses_.clear();
  if (array_) array_->cancel();
  array_.reset();
}

void SlurmRunner::cancel() {
  drop_waiting();
  local_.cancel();
}

}  // namespace kiln
