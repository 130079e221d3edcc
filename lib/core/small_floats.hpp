#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

// The floats of GPU formats, all with five exponent bits. Packing rounds to nearest and saturates,
// so it never makes an infinity; NaN gives 0.
namespace kiln {

inline constexpr float max_half = 65504;
inline constexpr float max_rgb9e5 = 65408;
inline constexpr float max_r11g11b10f = 64512;  ///< Of blue, the narrowest channel.

template <int mantissa_bits>
uint32_t pack_unsigned_float(float value) {
  constexpr int dropped = 23 - mantissa_bits;
  constexpr float largest = 65536 - (32768 >> mantissa_bits);
  // Adding a number whose last bit is the subnormals' step makes the processor round.
  constexpr float step_holder = 0x1p-14F * (1 << dropped);
  // Positive floats are ordered as their bits, and choices among integers can run in vectors.
  const int32_t positive = std::bit_cast<int32_t>(value) & -int32_t{value > 0};
  const int32_t held = std::min(positive, std::bit_cast<int32_t>(largest));
  const int32_t subnormal = std::bit_cast<int32_t>(std::bit_cast<float>(held) + step_holder) -
                            std::bit_cast<int32_t>(step_holder);
  const int32_t bits = held - ((127 - 15) << 23);
  const int32_t tie_to_even = (bits >> dropped) & 1;
  const int32_t normal = (bits + (1 << (dropped - 1)) - 1 + tie_to_even) >> dropped;
  const int32_t is_subnormal = -int32_t{bits < 1 << 23};
  return (subnormal & is_subnormal) | (normal & ~is_subnormal);
}

template <int mantissa_bits>
float unpack_unsigned_float(uint32_t bits) {
  constexpr uint32_t infinity = 31 << mantissa_bits;
  if (bits > infinity) return std::numeric_limits<float>::quiet_NaN();
  if (bits == infinity) return std::numeric_limits<float>::infinity();
  return std::bit_cast<float>(bits << (23 - mantissa_bits)) * 0x1p112F;
}

inline uint16_t pack_half(float value) {
  return static_cast<uint16_t>((value < 0 ? 0x8000 : 0) | pack_unsigned_float<10>(std::abs(value)));
}

inline float unpack_half(uint16_t bits) {
  const float magnitude = unpack_unsigned_float<10>(bits & 0x7FFF);
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

inline uint32_t pack_r11g11b10f(std::array<float, 3> rgb) {
  return pack_unsigned_float<6>(rgb[0]) | pack_unsigned_float<6>(rgb[1]) << 11 |
         pack_unsigned_float<5>(rgb[2]) << 22;
}

inline std::array<float, 3> unpack_r11g11b10f(uint32_t bits) {
  return {unpack_unsigned_float<6>(bits & 0x7FF), unpack_unsigned_float<6>((bits >> 11) & 0x7FF),
          unpack_unsigned_float<5>(bits >> 22)};
}

/// 2^exponent, for an exponent that a normal float can have.
inline float power_of_two(int exponent) { return std::bit_cast<float>((exponent + 127) << 23); }

/// As EXT_texture_shared_exponent specifies.
inline uint32_t pack_rgb9e5(std::array<float, 3> rgb) {
  for (float& value : rgb) value = value > 0 ? std::min(value, max_rgb9e5) : 0;
  const float largest = std::max({rgb[0], rgb[1], rgb[2], 0x1p-16F});
  int exponent = (std::bit_cast<int32_t>(largest) >> 23) - 127 + 16;
  const auto mantissa = [&](float value) {
    return (static_cast<uint32_t>(value * power_of_two(25 - exponent)) + 1) / 2;
  };
  if (mantissa(largest) == 512) ++exponent;
  return mantissa(rgb[0]) | mantissa(rgb[1]) << 9 | mantissa(rgb[2]) << 18 |
         static_cast<uint32_t>(exponent) << 27;
}

inline std::array<float, 3> unpack_rgb9e5(uint32_t bits) {
  const float step = power_of_two(static_cast<int>(bits >> 27) - 24);
  const auto channel = [&](int shift) { return static_cast<float>((bits >> shift) & 511) * step; };
  return {channel(0), channel(9), channel(18)};
}

}  // namespace kiln
