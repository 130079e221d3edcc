#pragma once

#include <sys/types.h>

#include <cstdint>

namespace kiln {

/// The bytes that a process holds in memory, without its libraries and other files.
uint64_t memory_of(pid_t process);

/// The machine's memory, or the limit of this process's control group if that is less.
uint64_t memory_at_hand();

}  // namespace kiln
