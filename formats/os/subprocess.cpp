#include "kiln/formats/os/subprocess.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "kiln/core/error.hpp"

namespace kiln {

Subprocess::Subprocess(std::vector<std::string> command, const Path& output, const Path& errors) {
  std::vector<char*> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  constexpr int for_writing = O_WRONLY | O_CREAT | O_APPEND;
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output.c_str(), for_writing, 0666);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, errors.c_str(), for_writing, 0666);
  // This process blocks the signals that end it. In a group of its own, the program outlasts Ctrl-C
  // until it is stopped.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

  const int cause = posix_spawnp(&process_, command.front().c_str(), &files, &attributes,
                                 arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (cause != 0) {
    fail(ErrorKind::io, "{} cannot be run: {}", command.front(), describe_errno(cause));
  }
}

Subprocess::~Subprocess() {
  if (has_ended_) return;
  kill(process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

bool Subprocess::await_end(std::chrono::milliseconds at_most) {
  constexpr std::chrono::milliseconds step(10);
  for (std::chrono::milliseconds waited(0); !has_ended_ && waited < at_most; waited += step) {
    has_ended_ = waitpid(process_, nullptr, WNOHANG) != 0;
    if (!has_ended_) std::this_thread::sleep_for(step);
  }
  return has_ended_;
}

void Subprocess::stop() const {
  if (!has_ended_) kill(process_, SIGTERM);
}

}  // namespace kiln
