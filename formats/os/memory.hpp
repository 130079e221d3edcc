#pragma once

#include <cstddef>
#include <cstdint>

namespace kiln {

/// The bytes that a process holds in memory, without its libraries and other files.
uint64_t memory_of(int process);

/// The machine's memory, or the limit of this process's control group if that is less.
uint64_t memory_at_hand();

/// Asks the kernel for huge pages where a block has room for any. They take fewer faults to fill,
/// and fewer look-ups to read at random.
void prefer_huge_pages(void* block, size_t size);

}  // namespace kiln
