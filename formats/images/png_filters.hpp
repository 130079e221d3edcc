#pragma once

#include <cstdint>

namespace kiln {

/// What a PNG row's bytes are the differences from.
enum class PngFilter : uint8_t { none, left, up, average, paeth };

/// Whichever neighbour is nearest to left + up - corner; ties go to left, then up. Ordering left
/// and up turns the three distances into two comparisons. `T` is `int16_t` or a vector of them.
template <class T>
T paeth_predictor(T left, T up, T corner) {
  const auto balance = static_cast<T>(3 * corner - left - up);
  const T low = left < up ? left : up;
  const T high = left < up ? up : left;
  const T unless_high = high <= balance ? low : corner;
  return balance <= low ? high : unless_high;
}

}  // namespace kiln
