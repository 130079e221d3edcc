#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kiln/formats/os/descriptor.hpp"

namespace kiln {

/// A process that works for this one, at the far end of a socket. It ends with the thread that
/// started it.
class ChildProcess {
 public:
  struct Ending {
    int exit_status = 0;
    std::string signal;       ///< In words, if one ended it.
    bool was_killed = false;  ///< By the signal that cannot be caught, as for lack of memory.
  };

  /// A fork, which starts in no time and runs `serve`. This process must have no thread that could
  /// hold a lock just now. Both throw a `limit` error if no process can be started.
  explicit ChildProcess(const std::function<void(const Descriptor& channel)>& serve);
  /// A program, which is safe to start from any process. It finds its end at `inherited_channel`.
  ChildProcess(const Path& program, std::string argument);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  static constexpr int inherited_channel = 3;

  int id() const { return id_; }
  const Descriptor& channel() const { return channel_; }

  /// If the child has died, that shows when the channel is read.
  void send(ByteView bytes) const;
  /// Reaches the child also while it is busy.
  void notify(int number) const;

  /// The bytes that it has taken since it began.
  uint64_t memory() const;

  void ask_to_end() const;
  /// Kills it if it has not ended within a few seconds.
  Ending await_end();

 private:
  int id_ = -1;
  Descriptor channel_;
  uint64_t inherited_memory_ = 0;
  std::optional<Ending> ending_;
};

/// For each channel, whether it has bytes to read or has been closed. Waits until one has.
std::vector<bool> await_readable(std::span<const Descriptor* const> channels,
                                 std::chrono::milliseconds at_most);

/// In a child: starts the thread that takes the parent's notices, and calls `clean_up` before the
/// process ends at the parent's wish or death.
void listen_to_parent(std::function<void(int)> notified, void (*clean_up)());

/// Ends a child without flushing or destroying what it inherited, which is its parent's to do.
[[noreturn]] void end_child(int exit_status);

}  // namespace kiln
