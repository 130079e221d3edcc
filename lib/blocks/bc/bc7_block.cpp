#include "kiln/blocks/bc/bc7_block.hpp"

#include "kiln/blocks/bc.hpp"
#include "kiln/blocks/bc/bptc.hpp"

namespace kiln {
namespace {

using Ends = std::array<Rgba16, 2>;

int bits_of(const Bc7Mode& mode, int channel) {
  return channel < 3 ? mode.color_bits : mode.alpha_bits;
}

/// Stored p-bits in a subset.
int p_bit_count(const Bc7Mode& mode) {
  return mode.p_bits == PBits::each ? 2 : mode.p_bits == PBits::shared ? 1 : 0;
}

/// The two planes' ends as they are stored: the lone channel last, and alpha in its place.
Ends merge_planes(const Bc7Block& block) {
  const int lone = lone_channel(block.variant);
  Ends ends;
  for (int end = 0; end < 2; ++end) {
    const Rgba16& three = block.lines[0].ends[end];
    for (int c = 0; c < 3; ++c) ends[end][c] = three[c == lone ? 2 : c < lone ? c : c - 1];
    ends[end][3] = block.lines[1].ends[end][0];
  }
  return ends;
}

template <int number>
void pack(Bc7Block& block, uint8_t* bytes) {
  constexpr Bc7Mode mode = bc7_modes[number];
  const BlockShape& shape = mode.shape(block.variant);
  std::array<Tile<uint8_t>, 2> levels;
  if (mode.has_planes()) {
    const int swapped = block.variant / 4;
    levels[0] = anchor_lines(shape, mode.level_bits, {&block.lines[swapped], 1});
    levels[1] = anchor_lines(shape, mode.second_level_bits, {&block.lines[1 - swapped], 1});
    block.lines[0].ends = merge_planes(block);
  } else {
    levels[0] = anchor_lines(shape, mode.level_bits, block.lines);
  }

  BlockBits bits;
  bits.put(1 << number, number + 1);
  bits.put(block.variant, mode.variant_bits);
  for (int c = 0; c < (mode.alpha_bits > 0 ? 4 : 3); ++c) {
    for (int subset = 0; subset < mode.subsets; ++subset) {
      for (const Rgba16& end : block.lines[subset].ends) {
        bits.put(end[c] >> (8 - bits_of(mode, c)), bits_of(mode, c));
      }
    }
  }
  for (int subset = 0; subset < mode.subsets; ++subset) {
    for (int end = 0; end < p_bit_count(mode); ++end) {
      bits.put(block.lines[subset].ends[end][0] >> (7 - mode.color_bits) & 1, 1);
    }
  }
  put_levels(levels[0], shape, mode.level_bits, bits);
  if (mode.has_planes()) put_levels(levels[1], shape, mode.second_level_bits, bits);
  bits.store(bytes);
}

std::array<Ends, 3> take_ends(const Bc7Mode& mode, BlockBits& bits) {
  std::array<Ends, 3> all{};
  const auto subsets = std::span(all).first(mode.subsets);
  for (int c = 0; c < 4; ++c) {
    for (Ends& ends : subsets) {
      for (Rgba16& end : ends) end[c] = bits.take(bits_of(mode, c));
    }
  }
  const int extra = mode.p_bits == PBits::none ? 0 : 1;
  for (Ends& ends : subsets) {
    for (int end = 0, p_bit = 0; end < 2; ++end) {
      if (end < p_bit_count(mode)) p_bit = bits.take(1);
      for (int c = 0; c < 4; ++c) {
        const int count = bits_of(mode, c);
        ends[end][c] = count == 0 ? 255 : widen(ends[end][c] << extra | p_bit, count + extra);
      }
    }
  }
  return all;
}

Tile<Rgba8> unpack_bc7(const uint8_t* bytes) {
  Tile<Rgba8> tile{};
  if (bytes[0] == 0) return tile;
  const int number = std::countr_zero(bytes[0]);
  const Bc7Mode& mode = bc7_modes[number];
  BlockBits bits(bytes);
  bits.take(number + 1);
  const int variant = bits.take(mode.variant_bits);
  const BlockShape& shape = mode.shape(variant);
  const std::array<Ends, 3> ends = take_ends(mode, bits);

  struct Plane {
    int bits;
    Tile<uint8_t> levels;
  };
  Plane color{mode.level_bits, take_levels(shape, mode.level_bits, bits)};
  Plane alpha = color;
  if (mode.has_planes()) {
    alpha = {mode.second_level_bits, take_levels(shape, mode.second_level_bits, bits)};
    if (variant >= 4) std::swap(color, alpha);
  }
  for (int i = 0; i < 16; ++i) {
    const auto& [first, second] = ends[shape.subset_of[i]];
    for (int c = 0; c < 4; ++c) {
      const Plane& plane = c < 3 ? color : alpha;
      tile[i][c] = bptc_mix(first[c], second[c], plane.bits, plane.levels[i]);
    }
    if (mode.has_planes()) std::swap(tile[i][3], tile[i][lone_channel(variant)]);
  }
  return tile;
}

}  // namespace

std::array<Bc7Line, 2> plane_lines(const Bc7Mode& mode, int variant) {
  const auto lone = static_cast<uint8_t>(lone_channel(variant));
  const auto [three_bits, one_bits] = mode.plane_level_bits(variant);
  Bc7Line three{3, in_order, mode.color_bits, PBits::none, three_bits};
  const Bc7Line one{1, {lone}, mode.alpha_bits, PBits::none, one_bits};
  for (int c = lone; c < 3; ++c) ++three.picked[c];
  return {three, one};
}

void pack_bc7(Bc7Block block, uint8_t* bytes) {
  static constexpr std::array packers{pack<0>, pack<1>, pack<2>, pack<3>,
                                      pack<4>, pack<5>, pack<6>, pack<7>};
  packers[block.mode](block, bytes);
}

Bc7Block solid_bc7(Rgba8 color) {
  Bc7Block block{.mode = 5};
  block.lines[0].levels.fill(1);
  for (int c = 0; c < 3; ++c) {
    // Where 7 bits miss the value by one, a third of the way to their neighbour hits it.
    const int code = color[c] >> 1;
    block.lines[0].ends[0][c] = widen(code, 7);
    block.lines[0].ends[1][c] = widen(code + color[c] - widen(code, 7), 7);
  }
  block.lines[1].ends = {{{color[3]}, {color[3]}}};
  return block;
}

void decode_bc7(ByteView blocks, Image& image) { decode_tiles(blocks, 16, image, unpack_bc7); }

}  // namespace kiln
