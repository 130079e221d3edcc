#include "kiln/formats/os/child_process.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>

#include "kiln/core/error.hpp"
#include "kiln/formats/os/memory.hpp"

namespace kiln {
namespace {

/// Real-time signals carry a number and queue, so notices arrive in order.
int notice_signal() { return SIGRTMIN; }

/// A child has these blocked from its first moment, so that none is missed. Ctrl-C reaches the
/// whole group, but is the parent's to answer.
sigset_t blocked_in_child() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGTERM, SIGINT, notice_signal()}) sigaddset(&signals, number);
  return signals;
}

[[noreturn]] void cannot_start(int cause) {
  fail(ErrorKind::limit, "no worker process can be started: {}", describe_errno(cause));
}

std::array<Descriptor, 2> make_channel() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) cannot_start(errno);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace

ChildProcess::ChildProcess(const std::function<void(const Descriptor&)>& serve)
    : inherited_memory_(memory_of(getpid())) {
  std::array<Descriptor, 2> ends = make_channel();
  const sigset_t signals = blocked_in_child();
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &signals, &before);
  id_ = fork();
  const int cause = errno;
  if (id_ == 0) {
    ends[0] = {};
    [&]() noexcept { serve(ends[1]); }();  // NOLINT(bugprone-exception-escape): never the parent's.
    end_child(0);
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (id_ < 0) cannot_start(cause);
  channel_ = std::move(ends[0]);
}

ChildProcess::ChildProcess(const Path& program, std::string argument) {
  std::array<Descriptor, 2> ends = make_channel();
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[1].number(), inherited_channel);
  posix_spawn_file_actions_addclosefrom_np(&files, inherited_channel + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  const sigset_t signals = blocked_in_child();
  posix_spawnattr_setsigmask(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  std::string name = program;
  const std::array<char*, 3> arguments{name.data(), argument.data(), nullptr};
  const int cause = posix_spawn(&id_, name.c_str(), &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (cause != 0) concerning(name, [&] { cannot_start(cause); });
  channel_ = std::move(ends[0]);
}

ChildProcess::~ChildProcess() {
  ask_to_end();
  await_end();
}

void ChildProcess::send(ByteView bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::send(channel_.number(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return;
    bytes = bytes.subspan(std::max<ssize_t>(count, 0));
  }
}

void ChildProcess::notify(int number) const {
  sigqueue(id_, notice_signal(), {.sival_int = number});
}

uint64_t ChildProcess::memory() const {
  return std::max(memory_of(id_), inherited_memory_) - inherited_memory_;
}

void ChildProcess::ask_to_end() const {
  if (!ending_) kill(id_, SIGTERM);
}

ChildProcess::Ending ChildProcess::await_end() {
  if (ending_) return *ending_;
  constexpr int grace_ms = 3000;
  pollfd hang_up{.fd = channel_.number(), .events = POLLRDHUP};
  if (poll(&hang_up, 1, grace_ms) <= 0) kill(id_, SIGKILL);
  int status = 0;
  while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  ending_ = WIFSIGNALED(status)
                ? Ending{0, strsignal(WTERMSIG(status)), WTERMSIG(status) == SIGKILL}
                : Ending{WEXITSTATUS(status)};
  return *ending_;
}

std::vector<bool> await_readable(std::span<const Descriptor* const> channels,
                                 std::chrono::milliseconds at_most) {
  std::vector<pollfd> polled;
  for (const Descriptor* channel : channels) polled.push_back({channel->number(), POLLIN});
  poll(polled.data(), polled.size(), static_cast<int>(at_most.count()));
  std::vector<bool> readable;
  readable.reserve(polled.size());
  for (const pollfd& channel : polled) readable.push_back(channel.revents != 0);
  return readable;
}

void listen_to_parent(std::function<void(int)> notified, void (*clean_up)()) {
  // A parent that has died before this has closed the channel, which ends the child as well.
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  std::thread([notified = std::move(notified), clean_up] {
    const sigset_t signals = blocked_in_child();
    for (siginfo_t signal{}; signal.si_signo != SIGTERM;) {
      if (sigwaitinfo(&signals, &signal) == notice_signal()) notified(signal.si_value.sival_int);
    }
    clean_up();
    end_child(128 + SIGTERM);
  }).detach();
}

void end_child(int exit_status) { _exit(exit_status); }

}  // namespace kiln
