#pragma once

#include "kiln/blocks/block_bits.hpp"
#include "kiln/blocks/shapes.hpp"

// What BC6H and BC7 have in common. The specification calls the two BPTC.
namespace kiln {

/// In 64ths, by bits and level.
inline constexpr std::array<Tile<uint8_t>, 5> bptc_weights{{
    {},
    {},
    {0, 21, 43, 64},
    {0, 9, 18, 27, 37, 46, 55, 64},
    {0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64},
}};

inline int bptc_mix(int first, int second, int level_bits, int level) {
  const int weight = bptc_weights[level_bits][level];
  return (first * (64 - weight) + second * weight + 32) >> 6;
}

inline float error_of(std::span<const LineFit> lines) {
  float error = 0;
  for (const LineFit& line : lines) error += line.error;
  return error;
}

/// An anchor's level is stored without its top bit. Where that is set, this turns the subset's line
/// round. Returns the levels of all texels, in reading order.
inline Tile<uint8_t> anchor_lines(const BlockShape& shape, int level_bits,
                                  std::span<LineFit> lines) {
  Tile<uint8_t> levels;
  for (int subset = 0; subset < shape.subset_count; ++subset) {
    LineFit& line = lines[subset];
    const int turned = line.levels[shape.places[shape.anchors[subset]]] >> (level_bits - 1);
    line.ends = {line.ends[turned], line.ends[1 - turned]};
    for (uint8_t& level : line.levels) level ^= turned * ((1 << level_bits) - 1);
  }
  if (shape.subset_count == 1) return lines[0].levels;
  for (int i = 0; i < 16; ++i) levels[i] = lines[shape.subset_of[i]].levels[shape.places[i]];
  return levels;
}

inline void put_levels(const Tile<uint8_t>& levels, const BlockShape& shape, int level_bits,
                       BlockBits& bits) {
  uint64_t word = squeeze(levels, level_bits);
  // The later anchor goes first, so that the other stays where it is.
  const auto [early, late] = std::minmax(shape.anchors[1], shape.anchors[2]);
  const auto drop_top_bit = [&](int anchor) {
    const uint64_t below = (uint64_t{1} << ((anchor + 1) * level_bits - 1)) - 1;
    word = (word & below) | (word >> 1 & ~below);
  };
  if (shape.subset_count > 1) drop_top_bit(late);
  if (shape.subset_count > 2) drop_top_bit(early);
  drop_top_bit(0);
  bits.put(word, 16 * level_bits - shape.subset_count);
}

inline Tile<uint8_t> take_levels(const BlockShape& shape, int level_bits, BlockBits& bits) {
  Tile<uint8_t> levels;
  for (int i = 0; i < 16; ++i) {
    levels[i] = bits.take(level_bits - (i == shape.anchors[shape.subset_of[i]] ? 1 : 0));
  }
  return levels;
}

}  // namespace kiln
