#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace kiln {

static_assert(std::endian::native == std::endian::little,
              "texels and vertices go to their files as they lie in memory");

using Bytes = std::vector<uint8_t>;
using ByteView = std::span<const uint8_t>;

/// The memory of a string, vector, array or span.
template <class Range>
ByteView bytes_of(const Range& range) {
  return {reinterpret_cast<const uint8_t*>(range.data()), range.size() * sizeof(*range.data())};
}

inline std::string_view text_of(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

template <class Integer>
constexpr Integer divide_up(Integer value, Integer divisor) {
  return (value + divisor - 1) / divisor;
}

template <class Integer>
constexpr Integer round_up(Integer value, Integer multiple) {
  return divide_up(value, multiple) * multiple;
}

}  // namespace kiln
