#include "kiln/tools/cli/process.hpp"

#include <malloc.h>
#include <pthread.h>

#include <csignal>
#include <thread>

#include "kiln/formats/files/output_set.hpp"

namespace kiln {

namespace {

/// By default glibc hands every image back to the kernel, and the next one faults its pages in
/// anew.
void keep_freed_images() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 24 << 20);
#endif
}

void clean_up_on_interrupts() {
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

}  // namespace

void prepare_process() {
  keep_freed_images();
  std::signal(SIGXFSZ, SIG_IGN);
  clean_up_on_interrupts();
}

}  // namespace kiln
