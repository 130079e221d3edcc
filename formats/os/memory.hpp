#pragma once

#include <cstdint>

namespace kiln {

/// The bytes that a process holds in memory, without its libraries and other files.
uint64_t memory_of(int process);

/// The machine's memory, or the limit of this process's control group if that is less.
uint64_t memory_at_hand();

}  // namespace kiln
