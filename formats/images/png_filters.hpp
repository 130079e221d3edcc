#pragma once

#include <algorithm>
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

/// The same without leaving eight bits. It takes more steps, but a vector holds twice as many.
inline uint8_t paeth_of_bytes(uint8_t left, uint8_t up, uint8_t corner) {
  const uint8_t low = std::min(left, up);
  const uint8_t high = std::max(left, up);
  const auto over_low = static_cast<uint8_t>(std::max(corner, low) - low);
  const auto under_high = static_cast<uint8_t>(std::max(corner, high) - corner);
  const uint8_t unless_high = under_high <= static_cast<uint8_t>(over_low / 2) ? low : corner;
  return over_low <= static_cast<uint8_t>(under_high / 2) ? high : unless_high;
}

}  // namespace kiln
