#pragma once

#include <cstdint>

#include "kiln/formats/os/path.hpp"

namespace kiln {

/// While a file keeps its stamp, it keeps its bytes, so they need not be read again. It is made of
/// the inode, size and dates, among them the date of the last change of status, which no program
/// can set back.
using Stamp = uint64_t;

/// That of a file which is missing, or which could still change without getting another.
inline constexpr Stamp no_stamp = 0;

/// Take it before the file is read. Files changed in this tick of the clock have none yet.
Stamp stamp_of(const Path& path);

/// For a file that this process has just written. It holds after `wait_for_next_tick`.
Stamp stamp_of_new_file(const Path& path);
void wait_for_next_tick();

inline bool still_has(const Path& path, Stamp stamp) {
  return stamp != no_stamp && stamp_of(path) == stamp;
}

}  // namespace kiln
