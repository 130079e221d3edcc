#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "kiln/formats/os/path.hpp"

namespace kiln {

/// Another program, found on the PATH. No shell reads its arguments.
class Subprocess {
 public:
  /// What it prints goes to these files. Throws an `io` error if it cannot be started.
  Subprocess(std::vector<std::string> command, const Path& output, const Path& errors);
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  ~Subprocess();

  /// Waits at most so long. Returns whether it has ended.
  bool await_end(std::chrono::milliseconds at_most);
  void stop() const;

 private:
  int process_ = -1;
  bool has_ended_ = false;
};

}  // namespace kiln
