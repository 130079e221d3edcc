#pragma once

#include <cstddef>
#include <functional>

namespace kiln {

/// Calls `work(i)` for every i below `count`, on all threads. An exception reaches the caller.
void parallel_for(size_t count, const std::function<void(size_t)>& work);

/// Calls `work(first, end)` for bands of rows that each take about as long. `row_cost` is roughly
/// the texels touched for a row. The bands do not depend on the number of threads.
void parallel_rows(int rows, size_t row_cost, const std::function<void(int, int)>& work);

/// How many threads work started from here can use.
int thread_count();

/// Runs `work` with at most `threads` threads beneath it; 0 means one for each core.
void with_threads(int threads, const std::function<void()>& work);

}  // namespace kiln
