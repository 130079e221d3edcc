#include "kiln/tools/cli/interrupts.hpp"

#include <pthread.h>

#include <csignal>
#include <thread>

#include "kiln/formats/files/output_set.hpp"

namespace kiln {

void handle_interrupts() {
  std::signal(SIGXFSZ, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, number);  // As under nohup.
  }
  // A thread, since a signal handler may not take locks.
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals] {
    int number = 0;
    sigwait(&signals, &number);
    OutputSet::abandon_all();
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    std::raise(number);
  }).detach();
}

}  // namespace kiln
