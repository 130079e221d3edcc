#include "kiln/pipelines/engine/runners/interrupts.hpp"

#include <pthread.h>

#include <csignal>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "kiln/formats/files/output_set.hpp"

namespace kiln {
namespace {

struct Actions {
  std::mutex mutex;
  std::vector<const std::function<void()>*> list;
};

Actions& actions() {
  static Actions& instance = *new Actions;  // Never destroyed: a signal may come during exit.
  return instance;
}

}  // namespace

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
    actions().mutex.lock();
    for (const auto* action : actions().list) (*action)();
    OutputSet::abandon_all();
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    std::raise(number);
  }).detach();
}

OnInterrupt::OnInterrupt(std::function<void()> action) : action_(std::move(action)) {
  const std::lock_guard lock(actions().mutex);
  actions().list.push_back(&action_);
}

OnInterrupt::~OnInterrupt() {
  const std::lock_guard lock(actions().mutex);
  std::erase(actions().list, &action_);
}

}  // namespace kiln
