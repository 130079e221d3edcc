#include "kiln/pipelines/engine/runners/worker_pool.hpp"

#include <algorithm>
#include <set>

#include "kiln/core/thread_limit.hpp"
#include "kiln/formats/bytes/wire.hpp"
#include "kiln/formats/os/memory.hpp"
#include "kiln/pipelines/recipe/sizes.hpp"

namespace kiln {
namespace {

using namespace std::chrono_literals;

constexpr auto check_interval = 10ms;
constexpr auto quick_task = 2ms;
/// So many tasks of this size fit the socket, so sending them never waits for a busy worker.
constexpr size_t most_early = 3;
constexpr size_t largest_early = 16 << 10;
/// A task that is told to wait asks again at growing intervals, for some ten minutes in all.
constexpr auto longest_wait = 1000ms;
constexpr int most_waits = 650;

std::string describe_crash(const ChildProcess::Ending& ending) {
  if (ending.signal.empty())
    return fmt::format("its worker ended with status {}", ending.exit_status);
  if (ending.was_killed) return "its worker was killed, perhaps for lack of memory";
  return fmt::format("its worker crashed ({}); the file may be damaged", ending.signal);
}

Task task_in(const Bytes& sealed) {
  ByteReader reader(sealed, "a task");
  return wire::decode<Task>(wire::unseal(reader).value_or(ByteView()));
}

}  // namespace

WorkerPool::WorkerPool(const Budget& budget, RecipeList recipes, StartWorker start_worker)
    : budget_(budget),
      recipes_(recipes),
      start_worker_(std::move(start_worker)),
      memory_(budget.memory) {}

void WorkerPool::start(size_t ticket, Task task) {
  // The limits are those of one bake, which says nothing of a survey for thousands.
  const bool has_limits = find_any_recipe(recipes_, task.job.tool).bake != nullptr;
  waiting_.push_back({ticket, wire::seal(wire::encode(task)), has_limits});
  if (on_interrupt_) return;
  if (budget_.threads <= 0) budget_.threads = core_count();
  if (!memory_) memory_ = memory_at_hand() / 4 * 3;
  on_interrupt_.emplace([this] {
    workers_mutex_.lock();  // For good, so that no worker starts or is taken for crashed.
    for (const Worker& worker : workers_) worker.process->ask_to_end();
    for (const Worker& worker : workers_) worker.process->await_end();
  });
}

void WorkerPool::drop_waiting() {
  takes_more_ = false;
  waiting_.clear();
  put_off_.clear();
}

void WorkerPool::cancel() {
  for (const Worker& worker : workers_) worker.process->ask_to_end();
  {
    const std::lock_guard lock(workers_mutex_);
    workers_.clear();
  }
  on_interrupt_.reset();
  drop_waiting();
  takes_more_ = true;
}

size_t WorkerPool::busy_count() const {
  return std::ranges::count_if(workers_,
                               [](const Worker& worker) { return worker.order.has_value(); });
}

Runner::Outcomes WorkerPool::wait() {
  dispatch();
  std::vector<const Descriptor*> channels;
  for (const Worker& worker : workers_) channels.push_back(&worker.process->channel());
  auto next = workers_.begin();
  for (const bool has_answer : await_readable(channels, check_interval)) {
    const auto worker = next++;
    if (has_answer) take_answer(worker);
  }
  if (Clock::now() >= next_check_) {
    enforce_budget();
    next_check_ = Clock::now() + check_interval;
  }
  if (!takes_more_) drop_waiting();
  return std::exchange(outcomes_, {});
}

void WorkerPool::dispatch() {
  while (!put_off_.empty() && put_off_.begin()->first <= Clock::now()) {
    waiting_.push_back(std::move(put_off_.extract(put_off_.begin()).mapped()));
  }
  while (!waiting_.empty() && has_room_for(waiting_.front())) {
    Worker* worker = find_worker(waiting_.front());
    if (worker == nullptr) break;
    begin(*worker, send_next(*worker));
  }
  for (Worker& worker : workers_) hand_out_early(worker);
  share_threads();
}

WorkerPool::Order WorkerPool::send_next(const Worker& worker) {
  Order order = std::move(waiting_.front());
  waiting_.pop_front();
  Bytes message = wire::seal(wire::encode(order.waits < most_waits));
  message.insert(message.end(), order.task.begin(), order.task.end());
  worker.process->send(message);
  return order;
}

void WorkerPool::begin(Worker& worker, Order order) {
  worker.order = std::move(order);
  worker.start = Clock::now();
  worker.memory = 0;
  ++worker.tasks_begun;
}

/// A worker of quick tasks would otherwise spend a third of its time waiting for the next.
void WorkerPool::hand_out_early(Worker& worker) {
  if (!budget_.hands_out_early || !worker.order || !worker.was_quick) return;
  while (worker.next.size() < most_early && waiting_.size() > most_early * workers_.size()) {
    const Order& order = waiting_.front();
    if (order.waits > 0 || order.needs_new_worker || order.task.size() > largest_early) return;
    worker.next.push_back(send_next(worker));
  }
}

bool WorkerPool::has_room_for(const Order& order) const {
  int busy = 0;
  uint64_t memory = usual_memory_;
  for (const Worker& worker : workers_) {
    if (!worker.order) continue;
    if (order.runs_alone || worker.order->runs_alone) return false;
    ++busy;
    memory += std::max(worker.memory, usual_memory_);
  }
  return busy == 0 || (busy < budget_.threads && memory <= memory_);
}

WorkerPool::Worker* WorkerPool::find_worker(const Order& order) {
  const auto idle =
      std::ranges::find_if(workers_, [](const Worker& worker) { return !worker.order; });
  if (idle != workers_.end() && !order.needs_new_worker) return &*idle;
  if (idle != workers_.end()) dismiss(idle);
  try {
    const std::lock_guard lock(workers_mutex_);
    return &workers_.emplace_back(Worker{start_worker_(budget_.threads)});
  } catch (const Error&) {
    if (busy_count() == 0) throw;
    return nullptr;  // The workers that there are will do.
  }
}

void WorkerPool::share_threads() {
  auto busy = static_cast<int>(busy_count());
  int threads = budget_.threads;
  for (Worker& worker : workers_) {
    if (!worker.order) continue;
    const int share = divide_up(threads, busy--);
    if (std::exchange(worker.threads, share) != share) worker.process->notify(share);
    threads -= share;
  }
}

void WorkerPool::take_answer(Workers::iterator worker) {
  const std::optional<Bytes> answer = wire::unseal(worker->process->channel());
  if (answer && worker->order) {
    Order order = *std::exchange(worker->order, std::nullopt);
    usual_memory_ = std::max(worker->memory, usual_memory_ / 2);
    worker->was_quick = Clock::now() - worker->start < quick_task;
    if (!worker->next.empty()) {
      begin(*worker, std::move(worker->next.front()));
      worker->next.pop_front();
    }
    if (!answer->empty()) {
      outcomes_.emplace_back(order.ticket, wire::decode<JobOutcome>(*answer));
      return;
    }
    const auto delay = std::min(++order.waits * check_interval, longest_wait);
    put_off_.emplace(Clock::now() + delay, std::move(order));
    return;
  }
  std::optional<Order> order = worker->order;
  const bool was_new = worker->tasks_begun == 1;
  const ChildProcess::Ending ending = dismiss(worker);
  if (!order) return;
  // An earlier task may have spoilt the worker, and the kernel kills when others take the memory.
  if (was_new && (!ending.was_killed || order->runs_alone || busy_count() == 0)) {
    return give_up(*order, ErrorKind::crash, describe_crash(ending));
  }
  order->needs_new_worker = true;
  order->runs_alone = order->runs_alone || ending.was_killed;
  waiting_.push_front(std::move(*order));
}

void WorkerPool::enforce_budget() {
  uint64_t memory = 0;
  auto youngest = workers_.end();
  for (auto next = workers_.begin(); next != workers_.end();) {
    const auto worker = next++;
    if (!worker->order) continue;
    const std::chrono::duration<double> taken = Clock::now() - worker->start;
    if (budget_.seconds && worker->order->has_limits && taken.count() > *budget_.seconds) {
      give_up(*worker->order, ErrorKind::timeout,
              fmt::format("it was stopped after {:g} s; raise --timeout if it needs more",
                          *budget_.seconds));
      dismiss(worker);
      continue;
    }
    const uint64_t now = worker->process->memory();
    memory += now;
    worker->memory = std::max(worker->memory, now);
    usual_memory_ = std::max(usual_memory_, now);
    if (youngest == workers_.end() || worker->start > youngest->start) youngest = worker;
  }
  const bool is_alone = busy_count() == 1;
  if (memory <= memory_ || (is_alone && !(budget_.memory && youngest->order->has_limits))) return;
  // A worker that has done other tasks may still hold some of their memory.
  const bool is_to_blame = is_alone && youngest->tasks_begun == 1;
  Order order = youngest->order.value_or(Order());
  dismiss(youngest);
  order.needs_new_worker = order.runs_alone = true;
  if (!is_to_blame) return waiting_.push_back(std::move(order));
  give_up(order, ErrorKind::limit,
          fmt::format("it needs more than {} of memory; raise --memory", size_in_words(*memory_)));
}

void WorkerPool::give_up(const Order& order, ErrorKind kind, std::string_view cause) {
  const std::string subject = task_in(order.task).job.subject();
  outcomes_.emplace_back(order.ticket,
                         JobOutcome{failed_with(kind, fmt::format("{}: {}", subject, cause))});
}

ChildProcess::Ending WorkerPool::dismiss(Workers::iterator worker) {
  const std::lock_guard lock(workers_mutex_);
  worker->process->ask_to_end();
  ChildProcess::Ending ending = worker->process->await_end();
  // A folder for staging is emptied as a whole.
  if (const Task task = worker->order ? task_in(worker->order->task) : Task();
      worker->order && task.policy.staging.empty()) {
    std::set<Path> folders;
    for (const Path& path : planned_writes(find_any_recipe(recipes_, task.job.tool), task.job)) {
      folders.insert(path.parent_path() / ".");
    }
    for (const Path& folder : folders) OutputSet::clean_up_after(worker->process->id(), folder);
  }
  waiting_.insert(waiting_.begin(), worker->next.begin(), worker->next.end());
  workers_.erase(worker);
  return ending;
}

}  // namespace kiln
