#pragma once

#include <functional>

namespace kiln {

/// From now on Ctrl-C and polite kills run every `OnInterrupt`, the newest first, then `last`, and
/// only then end the process. Call it before any thread starts.
void clean_up_on_interrupts(void (*last)());

/// While this lives, an interrupt calls `action` on another thread, before the process ends.
class OnInterrupt {
 public:
  explicit OnInterrupt(std::function<void()> action);
  OnInterrupt(const OnInterrupt&) = delete;
  OnInterrupt& operator=(const OnInterrupt&) = delete;
  ~OnInterrupt();

 private:
  std::function<void()> action_;
};

}  // namespace kiln
