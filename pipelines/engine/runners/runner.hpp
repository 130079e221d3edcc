#pragma once

#include <vector>

#include "kiln/pipelines/engine/task.hpp"

namespace kiln {

/// Where tasks run. The builder knows nothing else of processes or clusters.
class Runner {
 public:
  /// Each with the ticket of its task.
  using Outcomes = std::vector<std::pair<size_t, JobOutcome>>;

  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  /// The task may wait for its turn. It gets one outcome, unless it is dropped or cancelled.
  virtual void start(size_t ticket, Task task) = 0;
  /// Lets tasks run. It returns when one has ended, or after a moment in which none has.
  virtual Outcomes wait() = 0;
  virtual bool is_idle() const = 0;

  /// Forgets the tasks that have not begun.
  virtual void drop_waiting() = 0;
  /// Ends those under way too, and lets go of all processes. It can then be used again.
  virtual void cancel() = 0;
};

}  // namespace kiln
