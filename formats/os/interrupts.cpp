#include "kiln/formats/os/interrupts.hpp"

#include <pthread.h>

#include <csignal>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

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

void clean_up_on_interrupts(void (*last)()) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, number);  // As under nohup.
  }
  // A thread, since a signal handler may not take locks.
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals, last] {
    int number = 0;
    sigwait(&signals, &number);
    actions().mutex.lock();
    for (const auto* action : actions().list) (*action)();
    last();
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    std::raise(number);
  }).detach();
}

OnInterrupt::OnInterrupt(std::function<void()> action) : action_(std::move(action)) {
  const std::lock_guard lock(actions().mutex);
  actions().list.insert(actions().list.begin(), &action_);
}

OnInterrupt::~OnInterrupt() {
  const std::lock_guard lock(actions().mutex);
  std::erase(actions().list, &action_);
}

}  // namespace kiln
