#pragma once

#include <chrono>
#include <deque>
#include <list>
#include <map>
#include <mutex>

#include "kiln/formats/os/interrupts.hpp"
#include "kiln/pipelines/engine/runners/runner.hpp"
#include "kiln/pipelines/engine/runners/worker.hpp"

namespace kiln {

inline constexpr int most_threads = 1024;

/// For all workers together.
struct Budget {
  int threads = 0;  ///< 0 is one for each core.
  /// In bytes. Without it, jobs share three quarters of the machine's, and one alone may take more.
  std::optional<uint64_t> memory;
  std::optional<double> seconds;  ///< For one job.
  /// Whether a busy worker may be sent its next tasks, which `drop_waiting` then cannot reach.
  bool hands_out_early = true;

  static auto fields(auto& self) { return std::tie(self.threads, self.memory, self.seconds); }
};

/// Runs tasks in long-lived worker processes. A task that crashes, or goes past its budget, costs
/// only its worker.
///
/// There are as many workers as threads. When tasks run short, the rest share the free threads.
/// Memory is measured as they run: where it runs out, the youngest task is put off, to run alone.
class WorkerPool final : public Runner {
 public:
  WorkerPool(const Budget& budget, RecipeList recipes, StartWorker start_worker);
  ~WorkerPool() override { WorkerPool::cancel(); }

  void start(size_t ticket, Task task) override;
  Outcomes wait() override;
  bool is_idle() const override {
    return waiting_.empty() && put_off_.empty() && busy_count() == 0;
  }
  void drop_waiting() override;
  void cancel() override;

 private:
  using Clock = std::chrono::steady_clock;

  struct Order {
    size_t ticket = 0;
    Bytes task;
    bool has_limits = true;  ///< Of time and memory.
    int waits = 0;
    bool needs_new_worker = false;
    bool runs_alone = false;
  };
  struct Worker {
    std::unique_ptr<ChildProcess> process;
    std::optional<Order> order;
    std::deque<Order> next;  ///< Handed out early.
    bool was_quick = false;  ///< Its last task.
    size_t tasks_begun = 0;
    int threads = 1;
    Clock::time_point start;
    uint64_t memory = 0;  ///< The most seen during this task.
  };
  using Workers = std::list<Worker>;

  void dispatch();
  Order send_next(const Worker& worker);
  static void begin(Worker& worker, Order order);
  void hand_out_early(Worker& worker);
  bool has_room_for(const Order& order) const;
  Worker* find_worker(const Order& order);
  void share_threads();
  void take_answer(Workers::iterator worker);
  void enforce_budget();
  /// Ends the worker, and removes what its task had staged.
  ChildProcess::Ending dismiss(Workers::iterator worker);
  void give_up(const Order& order, ErrorKind kind, std::string_view cause);
  size_t busy_count() const;

  Budget budget_;
  RecipeList recipes_;
  StartWorker start_worker_;
  std::optional<uint64_t> memory_;  ///< Looked up when first needed.
  std::deque<Order> waiting_;
  std::multimap<Clock::time_point, Order> put_off_;
  bool takes_more_ = true;
  /// What the next task may need, going by the recent ones.
  uint64_t usual_memory_ = 0;
  Clock::time_point next_check_;
  Outcomes outcomes_;
  std::mutex workers_mutex_;  ///< Guards the list against the thread that handles interrupts.
  Workers workers_;
  std::optional<OnInterrupt> on_interrupt_;  ///< While there may be workers.
};

}  // namespace kiln
