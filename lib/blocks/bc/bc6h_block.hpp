#pragma once

#include "kiln/blocks/shapes.hpp"
#include "kiln/core/small_floats.hpp"

namespace kiln {

/// The modes differ in precision against reach: all but two store the first endpoint in full, and
/// the others as short differences from it.
struct Bc6hMode {
  int number;
  int subsets;
  int endpoint_bits;
  std::array<int, 3> delta_bits;  ///< As many as `endpoint_bits` where endpoints stand alone.
  std::string_view layout;        ///< The specification's list of fields, from bit 0 upwards.

  bool has_deltas() const { return delta_bits[0] < endpoint_bits; }
  int level_bits() const { return subsets == 1 ? 4 : 3; }
  /// An endpoint's stored number, from what it decodes to in the unsigned format.
  int code_of(int value) const { return value >> (16 - endpoint_bits); }
  int value_of(int code) const;
};

/// Those with 1 or 2 subsets, finest first.
std::span<const Bc6hMode> bc6h_modes(int subsets);

/// The unsigned format mixes these numbers, which are a half float's bits times 64 / 31. So they
/// are nearly logarithms.
inline uint16_t bc6h_number(float light) { return (pack_unsigned_float<10>(light) * 64 + 30) / 31; }
inline float bc6h_light(int number) {
  return std::bit_cast<float>(number * 31 >> 6 << 13) * 0x1p112F;
}

/// Unsigned, with the anchors' levels in the lower half and the endpoints in the mode's reach.
struct Bc6hBlock {
  const Bc6hMode* mode = nullptr;
  int shape_number = 0;
  std::array<Rgba16, 4> ends{};  ///< As they decode, two for each subset.
  Tile<uint8_t> levels{};

  const BlockShape& shape() const { return bptc_shapes(mode->subsets)[shape_number]; }
  /// Moves the endpoints into the mode's reach. Returns by how many steps at most.
  int clamp_ends();
  /// Gives each texel its nearest level, after the ends have moved. Returns the squared error.
  float assign_levels(const Tile<Rgba16>& tile);
  Tile<Rgba16> numbers() const;
};

void pack_bc6h(const Bc6hBlock& block, uint8_t* bytes);

}  // namespace kiln
