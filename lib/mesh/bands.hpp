#pragma once

#include <algorithm>
#include <cstdint>

#include "kiln/core/bytes.hpp"
#include "kiln/core/parallel.hpp"

namespace kiln::mesh {

/// Calls `work(band, index)` for each index below `count`, on all threads. Each band of `size`
/// indices goes in order.
void parallel_bands(size_t count, size_t size, const auto& work) {
  if (count == 0) return;
  parallel_for(divide_up(count, size), [&](size_t band) {
    const size_t end = std::min(count, (band + 1) * size);
    for (size_t index = band * size; index < end; ++index) work(band, static_cast<uint32_t>(index));
  });
}

/// So many vertices or faces are worth a task, where each takes a moment.
inline constexpr size_t band_size = 2048;

/// Calls `work(index)` for each of them.
void parallel_indices(size_t count, const auto& work) {
  parallel_bands(count, band_size, [&](size_t, uint32_t index) { work(index); });
}

}  // namespace kiln::mesh
