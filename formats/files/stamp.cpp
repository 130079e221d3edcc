#include "kiln/formats/files/stamp.hpp"

#include <sys/stat.h>

#include <cerrno>
#include <chrono>
#include <ctime>
#include <thread>

#include "kiln/core/error.hpp"
#include "kiln/formats/files/content_hash.hpp"
#include "kiln/formats/files/file_source.hpp"

namespace kiln {
namespace {

using namespace std::chrono_literals;
using Time = std::chrono::nanoseconds;

Time time_of(const timespec& time) {
  return std::chrono::seconds(time.tv_sec) + Time(time.tv_nsec);
}

/// The clock that the kernel dates files by. It moves every few milliseconds.
Time read_clock(clockid_t clock = CLOCK_REALTIME_COARSE) {
  timespec now{};
  clock_gettime(clock, &now);
  return time_of(now);
}

/// Whether the file system rounds its dates: FAT to two seconds, and exFAT to 10 ms.
bool has_rough_dates(const struct stat& status) { return status.st_ctim.tv_nsec % 1'000'000 == 0; }

bool is_settled(const struct stat& status) {
  return time_of(status.st_ctim) + (has_rough_dates(status) ? 2s : 0s) < read_clock();
}

template <size_t count>
Stamp digest(const std::array<uint64_t, count>& numbers) {
  return hash_content(bytes_of(numbers))[0] | 1;
}

Stamp digest(const struct stat& status) {
  return digest<4>({status.st_ino, static_cast<uint64_t>(status.st_size),
                    static_cast<uint64_t>(time_of(status.st_mtim).count()),
                    static_cast<uint64_t>(time_of(status.st_ctim).count())});
}

Stamp stamp_of_archived(const Path& path) try {
  const std::vector<Path> holders = files_holding(path);
  if (holders.empty()) return no_stamp;
  Stamp stamp = hash_content(bytes_of(path.lexically_relative(holders.front()).native()))[0];
  for (const Path& holder : holders) {
    struct stat status{};
    if (stat(holder.c_str(), &status) != 0 || !is_settled(status)) return no_stamp;
    stamp = digest<2>({stamp, digest(status)});
  }
  return stamp;
} catch (const Error&) {
  return no_stamp;
}

}  // namespace

Stamp stamp_of(const Path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0)
    return errno == ENOTDIR ? stamp_of_archived(path) : no_stamp;
  return is_settled(status) ? digest(status) : no_stamp;
}

Stamp stamp_of_new_file(const Path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) != 0 || has_rough_dates(status) ? no_stamp : digest(status);
}

void wait_for_next_tick() {
  const Time now = read_clock(CLOCK_REALTIME);
  // Bounded, in case the clock is set back just now.
  for (int tries = 0; tries < 100 && read_clock() <= now; ++tries) std::this_thread::sleep_for(1ms);
}

}  // namespace kiln
