#pragma once

#include <algorithm>
#include <cstdint>

#include "kiln/core/bytes.hpp"
#include "kiln/core/parallel.hpp"

namespace kiln::mesh {

/// So many vertices or faces are worth a task, where each takes a moment.
inline constexpr size_t band_size = 2048;

/// Calls `work(index)` for each index below `count`, on all threads. Those of one band go in order.
void parallel_indices(size_t count, const auto& work) {
  parallel_for(divide_up(count, band_size), [&](size_t band) {
    const size_t end = std::min(count, (band + 1) * band_size);
    for (size_t index = band * band_size; index < end; ++index) work(static_cast<uint32_t>(index));
  });
}

}  // namespace kiln::mesh
