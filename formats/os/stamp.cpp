#include "kiln/formats/os/stamp.hpp"

#include <array>
#include <ctime>
#include <thread>

#include "kiln/formats/bytes/content_hash.hpp"

namespace kiln {
namespace {

using namespace std::chrono_literals;
using Time = std::chrono::nanoseconds;

/// The clock that the kernel dates files by. It moves every few milliseconds.
Time read_clock(clockid_t clock = CLOCK_REALTIME_COARSE) {
  timespec now{};
  clock_gettime(clock, &now);
  return std::chrono::seconds(now.tv_sec) + Time(now.tv_nsec);
}

/// Whether the file system rounds its dates: FAT to two seconds, and exFAT to 10 ms.
bool has_rough_dates(const FileStatus& status) { return status.status_changed % 1ms == 0ns; }

Stamp digest(const FileStatus& status) {
  const std::array numbers{status.inode, status.size,
                           static_cast<uint64_t>(status.modified.count()),
                           static_cast<uint64_t>(status.status_changed.count())};
  return hash_content(bytes_of(numbers))[0] | 1;
}

}  // namespace

Stamp stamp_of(const FileStatus& status) {
  const bool is_past = status.status_changed + (has_rough_dates(status) ? 2s : 0s) < read_clock();
  return status.exists() && is_past ? digest(status) : no_stamp;
}

Stamp stamp_of_new_file(const FileStatus& status) {
  return status.exists() && !has_rough_dates(status) ? digest(status) : no_stamp;
}

void wait_for_next_tick() {
  const Time now = read_clock(CLOCK_REALTIME);
  // Bounded, in case the clock is set back just now.
  for (int tries = 0; tries < 100 && read_clock() <= now; ++tries) std::this_thread::sleep_for(1ms);
}

}  // namespace kiln
