#pragma once

#include <array>
#include <cstdint>

// The constants of ETC2 and EAC. A block is a big-endian word of 64 bits.
namespace kiln::etc {

/// A half adds one of these gray steps to its base colour, or subtracts it. By table.
inline constexpr std::array<float, 8> small_steps{2, 5, 9, 13, 18, 24, 33, 47};
inline constexpr std::array<float, 8> large_steps{8, 17, 29, 42, 60, 80, 106, 183};

/// The gray steps of the modes T and H.
inline constexpr std::array<float, 8> distances{3, 6, 11, 16, 23, 32, 41, 64};

/// EAC's modifiers 4 to 7, by table. Modifier i of the other four is -1 less modifier i + 4.
inline constexpr std::array<std::array<int, 4>, 16> eac_modifiers{{
    {2, 5, 8, 14},
    {2, 6, 9, 12},
    {1, 4, 7, 12},
    {1, 3, 5, 12},  //
    {2, 5, 7, 11},
    {2, 6, 8, 10},
    {3, 6, 7, 10},
    {2, 4, 7, 10},  //
    {1, 5, 7, 9},
    {1, 4, 7, 9},
    {1, 3, 7, 9},
    {1, 4, 6, 9},  //
    {2, 3, 6, 9},
    {0, 1, 2, 9},
    {3, 5, 7, 8},
    {2, 4, 6, 8},  //
}};

constexpr int eac_modifier(int table, int index) {
  return index >= 4 ? eac_modifiers[table][index - 4] : -1 - eac_modifiers[table][index];
}

/// Blocks count their texels down the columns. This turns reading order into that, and back.
constexpr int transposed(int texel) { return texel % 4 * 4 + texel / 4; }

}  // namespace kiln::etc
