#include "kiln/pipelines/engine/runners/pool.hpp"

#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "kiln/core/thread_limit.hpp"
#include "kiln/pipelines/engine/runners/memory.hpp"
#include "kiln/pipelines/recipe/sizes.hpp"

namespace kiln {
namespace {

using namespace std::chrono_literals;

constexpr auto check_interval = 10ms;
constexpr auto quick_task = 2ms;
constexpr size_t most_early = 3;
/// A task that is told to wait asks again at growing intervals, for some ten minutes in all.
constexpr auto longest_wait = 1000ms;
constexpr int most_waits = 650;

Error describe_crash(int status) {
  if (!WIFSIGNALED(status)) {
    return {ErrorKind::crash, fmt::format("its worker ended with status {}", WEXITSTATUS(status))};
  }
  if (WTERMSIG(status) == SIGKILL) {
    return {ErrorKind::crash, "its worker was killed, perhaps for lack of memory"};
  }
  return {ErrorKind::crash, fmt::format("its worker crashed ({}); the file may be damaged",
                                        strsignal(WTERMSIG(status)))};
}

}  // namespace

Pool::Pool(const Budget& budget, Worker::Work work, Listener listener)
    : budget_(budget),
      memory_(budget.memory ? *budget.memory : memory_at_hand() / 4 * 3),
      work_(std::move(work)),
      listener_(std::move(listener)),
      on_interrupt_([this] {
        seats_mutex_.lock();  // For good, so that no worker starts or is taken for crashed.
        for (const Seat& seat : seats_) seat.worker.ask_to_end();
        for (Seat& seat : seats_) seat.worker.await_end();
      }) {
  if (budget_.threads <= 0) budget_.threads = core_count();
}

void Pool::drop_waiting() {
  takes_more_ = false;
  waiting_.clear();
  put_off_.clear();
}

size_t Pool::busy_count() const {
  return std::ranges::count_if(seats_, [](const Seat& seat) { return seat.task.has_value(); });
}

void Pool::run() {
  for (dispatch(); busy_count() > 0 || !put_off_.empty(); dispatch()) {
    await_answers();
    if (Clock::now() < next_check_) continue;
    enforce_budget();
    next_check_ = Clock::now() + check_interval;
  }
}

void Pool::dispatch() {
  if (!takes_more_) drop_waiting();
  while (!put_off_.empty() && put_off_.begin()->first <= Clock::now()) {
    waiting_.push_back(put_off_.extract(put_off_.begin()).mapped());
  }
  while (!waiting_.empty() && has_room_for(waiting_.front())) {
    Seat* seat = find_seat(waiting_.front());
    if (seat == nullptr) break;
    const Task task = waiting_.front();
    waiting_.pop_front();
    begin(*seat, task);
    seat->worker.assign({task.number, task.waits < most_waits});
  }
  for (Seat& seat : seats_) hand_out_early(seat);
  share_threads();
}

void Pool::begin(Seat& seat, const Task& task) {
  seat.task = task;
  seat.start = Clock::now();
  seat.memory = 0;
  ++seat.tasks_begun;
}

/// A worker of quick tasks would otherwise spend a third of its time waiting for the next.
void Pool::hand_out_early(Seat& seat) {
  if (!hands_out_early_ || !seat.task || !seat.was_quick) return;
  while (seat.next.size() < most_early && waiting_.size() > most_early * seats_.size() &&
         waiting_.front().waits == 0 && !waiting_.front().needs_new_worker) {
    seat.next.push_back(waiting_.front());
    waiting_.pop_front();
    seat.worker.assign({seat.next.back().number});
  }
}

bool Pool::has_room_for(const Task& task) const {
  int busy = 0;
  uint64_t memory = usual_memory_;
  for (const Seat& seat : seats_) {
    if (!seat.task) continue;
    if (task.runs_alone || seat.task->runs_alone) return false;
    ++busy;
    memory += std::max(seat.memory, usual_memory_);
  }
  return busy == 0 || (busy < budget_.threads && memory <= memory_);
}

Pool::Seat* Pool::find_seat(const Task& task) {
  const auto idle = std::ranges::find_if(seats_, [](const Seat& seat) { return !seat.task; });
  if (idle != seats_.end() && !task.needs_new_worker) return &*idle;
  if (idle != seats_.end()) vacate(idle);
  try {
    const std::lock_guard lock(seats_mutex_);
    return &seats_.emplace_back(work_, budget_.threads);
  } catch (const Error&) {
    if (busy_count() == 0) throw;
    return nullptr;  // The workers that there are will do.
  }
}

void Pool::share_threads() {
  auto busy = static_cast<int>(busy_count());
  int threads = budget_.threads;
  for (Seat& seat : seats_) {
    if (!seat.task) continue;
    const int share = divide_up(threads, busy--);
    seat.worker.grant_threads(share);
    threads -= share;
  }
}

void Pool::await_answers() {
  std::vector<pollfd> channels;
  for (const Seat& seat : seats_) channels.push_back({seat.worker.channel(), POLLIN});
  poll(channels.data(), channels.size(), check_interval.count());
  auto seat = seats_.begin();
  for (const pollfd& channel : channels) {
    const auto current = seat++;
    if (channel.revents != 0) take_answer(current);
  }
}

void Pool::take_answer(Seats::iterator seat) {
  const std::optional<Bytes> answer = seat->worker.receive();
  std::optional<Task> task = std::exchange(seat->task, std::nullopt);
  if (answer && task) {
    usual_memory_ = std::max(seat->memory, usual_memory_ / 2);
    seat->was_quick = Clock::now() - seat->start < quick_task;
    if (!seat->next.empty()) {
      begin(*seat, seat->next.front());
      seat->next.pop_front();
    }
    if (!answer->empty()) return listener_.answered(task->number, *answer);
    ++task->waits;
    put_off_.emplace(Clock::now() + std::min(task->waits * check_interval, longest_wait), *task);
    return;
  }
  const pid_t process = seat->worker.process();
  const bool was_new = seat->tasks_begun == 1;
  const int status = vacate(seat);
  if (!task) return;
  // An earlier task may have spoilt the worker, and the kernel kills when others take the memory.
  const bool was_killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
  const bool gets_another_try = !was_new || (was_killed && !task->runs_alone && busy_count() > 0);
  listener_.abandoned(task->number, process);
  if (!gets_another_try) return listener_.lost(task->number, describe_crash(status));
  waiting_.push_front({task->number, task->waits, true, task->runs_alone || was_killed});
}

void Pool::enforce_budget() {
  uint64_t memory = 0;
  auto youngest = seats_.end();
  for (auto next = seats_.begin(); next != seats_.end();) {
    const auto seat = next++;
    if (!seat->task) continue;
    const std::chrono::duration<double> taken = Clock::now() - seat->start;
    if (budget_.seconds && taken.count() > *budget_.seconds) {
      const size_t task = cut_short(seat);
      listener_.lost(task,
                     {ErrorKind::timeout,
                      fmt::format("it was stopped after {:g} s; raise --timeout if it needs more",
                                  *budget_.seconds)});
      continue;
    }
    const uint64_t now = seat->worker.memory();
    memory += now;
    seat->memory = std::max(seat->memory, now);
    usual_memory_ = std::max(usual_memory_, now);
    if (youngest == seats_.end() || seat->start > youngest->start) youngest = seat;
  }
  if (memory <= memory_) return;
  const bool is_alone = busy_count() == 1;
  if (is_alone && !budget_.memory) return;
  // A worker that has done other tasks may still hold some of their memory.
  const bool is_to_blame = is_alone && youngest->tasks_begun == 1;
  const size_t task = cut_short(youngest);
  if (!is_to_blame)
    return waiting_.push_back({.number = task, .needs_new_worker = true, .runs_alone = true});
  listener_.lost(task,
                 {ErrorKind::limit, fmt::format("it needs more than {} of memory; raise --memory",
                                                size_in_words(memory_))});
}

size_t Pool::cut_short(Seats::iterator seat) {
  const size_t task = seat->task.value_or(Task()).number;
  const pid_t process = seat->worker.process();
  vacate(seat);
  listener_.abandoned(task, process);
  return task;
}

int Pool::vacate(Seats::iterator seat) {
  const std::lock_guard lock(seats_mutex_);
  seat->worker.ask_to_end();
  const int status = seat->worker.await_end();
  waiting_.insert(waiting_.begin(), seat->next.begin(), seat->next.end());
  seats_.erase(seat);
  return status;
}

}  // namespace kiln
