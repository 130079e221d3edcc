#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>

#include "kiln/formats/os/descriptor.hpp"

namespace kiln {

/// A child process that does one task after another. It is a fork, so it starts in no time and
/// knows all that its parent knew then. The parent must not have run a parallel loop.
class Worker {
 public:
  struct Task {
    uint64_t number = 0;
    bool can_wait = true;
  };
  /// Runs in the child. An empty answer means "ask again later".
  using Work = std::function<Bytes(const Task&)>;

  /// `threads` is the most that it will ever be granted. Throws a `limit` error if the system
  /// allows no further process.
  Worker(const Work& work, int threads);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  pid_t process() const { return process_; }
  /// Readable when there is an answer, or the worker has died.
  int channel() const { return channel_.number(); }

  void assign(const Task& task) const;
  /// Empty if it has died.
  std::optional<Bytes> receive() const;

  /// Takes effect in mid-task too.
  void grant_threads(int threads);

  /// The bytes that it has taken since it began.
  uint64_t memory() const;

  /// It finishes a commit that is under way, removes its temporaries, and ends.
  void ask_to_end() const;
  /// Kills it if it has not ended within a few seconds. Returns its status, as waitpid gives it.
  int await_end();

 private:
  pid_t process_ = -1;
  Descriptor channel_;
  uint64_t inherited_memory_ = 0;
  int granted_ = 1;
  std::optional<int> status_;
};

}  // namespace kiln
