#pragma once

#include "kiln/blocks/shapes.hpp"

// The tables of UASTC.
namespace kiln::uastc {

/// The values that an endpoint can have: some low bits, perhaps under a trit or a quint.
struct Range {
  int bits = 0;
  int radix = 1;                        ///< Of the digit above the bits.
  std::array<uint8_t, 256> value_of{};  ///< By code, which is not the order of the values.
  std::array<uint8_t, 256> code_of{};   ///< For those that are values.
  /// The values around any byte, as floats for lanes to look up.
  std::array<float, 256> at_most{};
  std::array<float, 256> at_least{};
  std::array<float, 511> nearest{};  ///< By halves.
};

/// `count` is that of a mode's endpoint values.
const Range& range_of(int count);

enum class Color { rgb, rgba, gray_alpha };

struct Mode {
  uint8_t prefix;
  uint8_t prefix_bits;
  Color color;
  int subsets;
  int planes;
  int endpoint_values;
  int level_bits;
  int variant_bits;  ///< For the shape, or the channel that has the second plane.
  int bc7_mode;

  /// Modes with the shortest prefixes have no room for the second BC1 hint or for ETC1's bias.
  bool has_all_hints() const { return prefix_bits > 3; }
  bool has_alpha() const { return color != Color::rgb; }
};

inline constexpr int solid_mode = 8;

// clang-format off
inline constexpr std::array<Mode, 19> modes{{
  {0x01, 4, Color::rgb,        1, 1, 192, 4, 0, 6},
  {0x35, 6, Color::rgb,        1, 1, 256, 2, 0, 3},
  {0x1D, 5, Color::rgb,        2, 1,  16, 3, 5, 1},
  {0x03, 5, Color::rgb,        3, 1,  12, 2, 4, 2},
  {0x13, 5, Color::rgb,        2, 1,  40, 2, 5, 3},
  {0x0B, 5, Color::rgb,        1, 1, 256, 3, 0, 6},
  {0x1B, 5, Color::rgb,        1, 2, 160, 2, 2, 5},
  {0x07, 5, Color::rgb,        2, 1,  40, 2, 5, 2},
  {0x17, 5, Color::rgba,       1, 1, 256, 1, 0, 5},
  {0x0F, 5, Color::rgba,       2, 1,  16, 2, 5, 7},
  {0x02, 3, Color::rgba,       1, 1,  48, 4, 0, 6},
  {0x00, 2, Color::rgba,       1, 2,  48, 2, 2, 5},
  {0x06, 3, Color::rgba,       1, 1, 192, 3, 0, 6},
  {0x1F, 5, Color::rgba,       1, 2, 256, 1, 2, 5},
  {0x0D, 5, Color::rgba,       1, 1, 256, 2, 0, 6},
  {0x05, 7, Color::gray_alpha, 1, 1, 256, 4, 0, 6},
  {0x15, 6, Color::gray_alpha, 2, 1, 256, 2, 5, 7},
  {0x25, 6, Color::gray_alpha, 1, 2, 256, 2, 0, 5},
  {0x09, 4, Color::rgb,        1, 1,  32, 5, 0, 6},
}};
// clang-format on

std::span<const BlockShape> shapes_of(int mode);

/// A level times this, rounded down, repeats its bits to make six. Over 32, the weight is one more.
constexpr float level_widening(int level_bits) {
  return std::array{63.0F, 21.0F, 9.0F, 4.25F, 2.0625F}[level_bits - 1];
}

/// The steps by which a bias hint moves one channel of one half's ETC1 base colour.
constexpr int etc1_bias_step(int bias, int half, int channel) {
  struct Special {
    int bias;
    std::array<std::array<int, 3>, 2> steps;
  };
  // clang-format off
  constexpr std::array<Special, 18> specials{{
    { 2, {{{-1,  0,  0}, { 0,  0,  0}}}}, {18, {{{ 0,  0,  0}, {-1,  0,  0}}}},
    { 5, {{{ 0, -1,  0}, { 0,  0,  0}}}}, {19, {{{ 0,  0,  0}, { 0, -1,  0}}}},
    { 6, {{{ 0,  0, -1}, { 0,  0,  0}}}}, {20, {{{ 0,  0,  0}, { 0,  0, -1}}}},
    { 7, {{{ 1,  0,  0}, { 0,  0,  0}}}}, {21, {{{ 0,  0,  0}, { 1,  0,  0}}}},
    {11, {{{ 0,  1,  0}, { 0,  0,  0}}}}, {24, {{{ 0,  0,  0}, { 0,  1,  0}}}},
    {15, {{{ 0,  0,  1}, { 0,  0,  0}}}}, { 8, {{{ 0,  0,  0}, { 0,  0,  1}}}},
    {27, {{{-1, -1, -1}, { 0,  0,  0}}}}, {30, {{{ 0,  0,  0}, {-1, -1, -1}}}},
    {31, {{{ 1,  1,  1}, { 0,  0,  0}}}}, {29, {{{ 0,  0,  0}, { 1,  1,  1}}}},
    {10, {{{-2, -2, -2}, {-2, -2, -2}}}}, {28, {{{ 1,  1,  1}, {-1, -1, -1}}}},
  }};
  // clang-format on
  for (const Special& special : specials) {
    if (special.bias == bias) return special.steps[half][channel];
  }
  return bias / std::array{1, 3, 9}[channel] % 3 - 1;
}

}  // namespace kiln::uastc
