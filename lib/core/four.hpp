#pragma once

#include <cstring>

namespace kiln {

/// Four floats in a register, for loops in which compilers do not find the vectors for themselves.
using Four [[gnu::vector_size(4 * sizeof(float))]] = float;

inline Four four_at(const float* first) {
  Four four;
  std::memcpy(&four, first, sizeof four);
  return four;
}

inline Four lesser(Four a, Four b) { return a < b ? a : b; }
inline Four greater(Four a, Four b) { return a > b ? a : b; }

}  // namespace kiln
