#include "kiln/core/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "kiln/core/bytes.hpp"
#include "kiln/core/thread_limit.hpp"

namespace kiln {

void parallel_for(size_t count, const std::function<void(size_t)>& work) {
  if (count == 1) {
    work(0);
    return;
  }
  // Unless isolated, a thread that waits here may start another whole job and hold both in memory.
  tbb::this_task_arena::isolate([&] { tbb::parallel_for(size_t{0}, count, work); });
}

void parallel_rows(int rows, size_t row_cost, const std::function<void(int, int)>& work) {
  constexpr size_t band_cost = size_t{1} << 18;
  const auto band = static_cast<int>(divide_up(band_cost, std::max<size_t>(row_cost, 1)));
  parallel_for(divide_up(rows, band), [&](size_t index) {
    const int first = static_cast<int>(index) * band;
    work(first, std::min(rows, first + band));
  });
}

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

int core_count() { return tbb::info::default_concurrency(); }

ThreadLimit limit_threads(int threads) {
  return std::make_shared<tbb::global_control>(tbb::global_control::max_allowed_parallelism,
                                               threads);
}

void with_threads(int threads, const std::function<void()>& work) {
  if (threads <= 0) {
    work();
    return;
  }
  const ThreadLimit limit = limit_threads(threads);
  tbb::task_arena(threads).execute(work);
}

}  // namespace kiln
