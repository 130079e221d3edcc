#pragma once

#include <deque>

#include "kiln/pipelines/engine/runners/runner.hpp"
#include "kiln/pipelines/engine/update_job.hpp"

namespace kiln {

/// Runs one task after another on the thread that waits.
class InProcessRunner final : public Runner {
 public:
  InProcessRunner(RecipeList recipes, const FileSource& source)
      : recipes_(recipes), source_(source) {}

  void start(size_t ticket, Task task) override { waiting_.emplace_back(ticket, std::move(task)); }

  Outcomes wait() override {
    const auto next = std::move(waiting_.front());
    waiting_.pop_front();
    return {{next.first, update_job(next.second, recipes_, source_, false).value_or(JobOutcome())}};
  }

  bool is_idle() const override { return waiting_.empty(); }
  void drop_waiting() override { waiting_.clear(); }
  void cancel() override { waiting_.clear(); }

 private:
  RecipeList recipes_;
  const FileSource& source_;
  std::deque<std::pair<size_t, Task>> waiting_;
};

}  // namespace kiln
