#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <tuple>

#include "kiln/core/error.hpp"
#include "kiln/pipelines/engine/runners/interrupts.hpp"
#include "kiln/pipelines/engine/runners/worker.hpp"

namespace kiln {

/// For all workers together.
struct Budget {
  int threads = 0;  ///< 0 is one for each core.
  /// In bytes. Without it, jobs share three quarters of the machine's, and one alone may take more.
  std::optional<uint64_t> memory;
  std::optional<double> seconds;  ///< For one job.

  static auto fields(auto& self) { return std::tie(self.threads, self.memory, self.seconds); }
};

/// Runs numbered tasks in long-lived worker processes. A task that crashes, or goes past its
/// budget, costs only its worker.
///
/// There are as many workers as threads. When tasks run short, the rest share the free threads.
/// Memory is measured as they run: where it runs out, the youngest task is put off, to run alone.
class Pool {
 public:
  struct Listener {
    std::function<void(size_t task, ByteView answer)> answered;
    /// A worker has ended in mid-task. The task is then either tried again, or lost.
    std::function<void(size_t task, pid_t worker)> abandoned;
    std::function<void(size_t task, const Error& cause)> lost;
  };

  Pool(const Budget& budget, Worker::Work work, Listener listener);

  /// The listener may call these.
  void add(size_t task) { waiting_.push_back({task}); }
  void drop_waiting();

  /// So that `drop_waiting` reaches every task that has not begun.
  void never_hand_out_early() { hands_out_early_ = false; }

  /// Until no task is left.
  void run();

 private:
  using Clock = std::chrono::steady_clock;

  struct Task {
    size_t number = 0;
    int waits = 0;
    bool needs_new_worker = false;
    bool runs_alone = false;
  };
  struct Seat {
    Seat(const Worker::Work& work, int threads) : worker(work, threads) {}

    Worker worker;
    std::optional<Task> task;
    std::deque<Task> next;   ///< Handed out early.
    bool was_quick = false;  ///< Its last task.
    size_t tasks_begun = 0;
    Clock::time_point start;
    uint64_t memory = 0;  ///< The most seen during this task.
  };
  using Seats = std::list<Seat>;

  void dispatch();
  static void begin(Seat& seat, const Task& task);
  void hand_out_early(Seat& seat);
  bool has_room_for(const Task& task) const;
  Seat* find_seat(const Task& task);
  void share_threads();
  void await_answers();
  void take_answer(Seats::iterator seat);
  void enforce_budget();
  /// Ends the worker, and returns its status.
  int vacate(Seats::iterator seat);
  /// The same in mid-task. Returns the task.
  size_t cut_short(Seats::iterator seat);
  size_t busy_count() const;

  Budget budget_;
  uint64_t memory_;
  Worker::Work work_;
  Listener listener_;
  std::deque<Task> waiting_;
  std::multimap<Clock::time_point, Task> put_off_;
  bool takes_more_ = true;
  bool hands_out_early_ = true;
  /// What the next task may need, going by the recent ones.
  uint64_t usual_memory_ = 0;
  Clock::time_point next_check_;
  std::mutex seats_mutex_;  ///< Guards the list against the thread that handles interrupts.
  Seats seats_;
  OnInterrupt on_interrupt_;
};

}  // namespace kiln
