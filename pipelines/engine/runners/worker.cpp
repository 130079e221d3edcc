#include "kiln/pipelines/engine/runners/worker.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

#include "kiln/core/parallel.hpp"
#include "kiln/core/thread_limit.hpp"
#include "kiln/formats/files/output_set.hpp"
#include "kiln/pipelines/engine/runners/memory.hpp"
#include "kiln/pipelines/engine/store/wire.hpp"

namespace kiln {
namespace {

/// Carries a number of threads. Real-time signals queue, and so arrive in order.
int grant_signal() { return SIGRTMIN; }

sigset_t signals_from_parent() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, grant_signal());
  return signals;
}

[[noreturn]] void obey_parent(ThreadLimit limit) {
  const sigset_t signals = signals_from_parent();
  for (siginfo_t signal{}; signal.si_signo != SIGTERM; sigwaitinfo(&signals, &signal)) {
    if (signal.si_signo == grant_signal()) limit = limit_threads(signal.si_value.sival_int);
  }
  OutputSet::abandon_all();
  _exit(128 + SIGTERM);
}

[[noreturn]] void serve(const Descriptor& channel, const Worker::Work& work, int threads,
                        pid_t parent) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != parent) _exit(1);
  with_threads(threads, [&] {
    std::thread(obey_parent, limit_threads(1)).detach();
    while (const std::optional<Bytes> message = wire::unseal(channel)) {
      const auto [number, can_wait] = wire::decode<std::pair<uint64_t, bool>>(*message);
      if (!channel.write(wire::seal(work({number, can_wait})))) break;
    }
    // Not exit: what it inherited is its parent's to flush and to clean up.
    _exit(0);
  });
  _exit(1);
}

}  // namespace

Worker::Worker(const Work& work, int threads) : inherited_memory_(memory_of(getpid())) {
  const auto cannot_start = [](int cause) {
    fail(ErrorKind::limit, "no worker process can be started: {}", describe_errno(cause));
  };
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) cannot_start(errno);
  channel_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);

  // Blocked from the child's first moment, so that none is missed.
  const sigset_t signals = signals_from_parent();
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &signals, &before);
  const pid_t parent = getpid();
  process_ = fork();
  const int cause = errno;
  if (process_ == 0) {
    channel_ = {};
    serve(far_end, work, threads, parent);
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (process_ < 0) cannot_start(cause);
}

Worker::~Worker() {
  ask_to_end();
  await_end();
}

void Worker::assign(const Task& task) const {
  // If it has died, that shows when the answer is read.
  const Bytes message = wire::seal(wire::encode(std::pair(task.number, task.can_wait)));
  send(channel(), message.data(), message.size(), MSG_NOSIGNAL);
}

std::optional<Bytes> Worker::receive() const { return wire::unseal(channel_); }

void Worker::grant_threads(int threads) {
  if (std::exchange(granted_, threads) != threads) {
    sigqueue(process_, grant_signal(), {.sival_int = threads});
  }
}

uint64_t Worker::memory() const {
  return std::max(memory_of(process_), inherited_memory_) - inherited_memory_;
}

void Worker::ask_to_end() const {
  if (!status_) kill(process_, SIGTERM);
}

int Worker::await_end() {
  if (status_) return *status_;
  constexpr int grace_ms = 3000;
  pollfd hang_up{.fd = channel(), .events = POLLRDHUP};
  if (poll(&hang_up, 1, grace_ms) <= 0) kill(process_, SIGKILL);
  int status = 0;
  while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
  }
  status_ = status;
  return status;
}

}  // namespace kiln
