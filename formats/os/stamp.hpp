#pragma once

#include <cstdint>

#include "kiln/formats/os/file_status.hpp"

namespace kiln {

/// While a file keeps its stamp, it keeps its bytes, and a folder its entries, so they need not be
/// read again. It is made of the inode, the size and both dates.
using Stamp = uint64_t;

/// That of a file which is missing, or which could still change without getting another.
inline constexpr Stamp no_stamp = 0;

/// Take it before the file is read. Files changed in this tick of the clock have none yet.
Stamp stamp_of(const FileStatus& status);

/// For a file that this process has just written. It holds after `wait_for_next_tick`.
Stamp stamp_of_new_file(const FileStatus& status);
void wait_for_next_tick();

}  // namespace kiln
