#include "kiln/blocks/uastc/block.hpp"

#include <bit>
#include <utility>

#include "kiln/blocks/block_bits.hpp"
#include "kiln/blocks/uastc.hpp"

namespace kiln {
namespace uastc {
namespace {

/// From 0 to 64, by the bits of a level and by the level.
constexpr auto weights = [] {
  std::array<std::array<uint8_t, 32>, 5> all{};
  for (int bits = 1; bits <= 5; ++bits) {
    for (int level = 0; level < 1 << bits; ++level) {
      const auto wide = static_cast<int>(static_cast<float>(level) * level_widening(bits));
      all[bits - 1][level] = wide > 32 ? wide + 1 : wide;
    }
  }
  return all;
}();

/// Calls `visit(byte)` for the endpoint values that a block stores, in their order.
template <class Visit>
void for_each_endpoint(Block& block, Visit visit) {
  const Mode& mode = modes[block.mode];
  const int stride = mode.color == Color::gray_alpha ? 3 : 1;
  for (int subset = 0; subset < mode.subsets; ++subset) {
    for (int c = 0; c < (mode.has_alpha() ? 4 : 3); c += stride) {
      for (Rgba8& end : block.ends[subset]) visit(end[c]);
    }
  }
}

/// Calls `visit(first, end, bits)` for each run of the `count` trits or quints that is stored as
/// one number. Its first digit is the lowest.
template <class Visit>
void for_each_group(int radix, int count, Visit visit) {
  const int size = radix == 3 ? 5 : 3;
  for (int first = 0; radix > 1 && first < count; first += size) {
    const int end = std::min(first + size, count);
    unsigned numbers = 1;
    for (int i = first; i < end; ++i) numbers *= radix;
    visit(first, end, static_cast<int>(std::bit_width(numbers - 1)));
  }
}

/// Calls `visit(level, bits)` in the stored order.
template <class Visit>
void for_each_level(Block& block, Visit visit) {
  const Mode& mode = modes[block.mode];
  const BlockShape& shape = block.shape();
  for (int i = 0; i < 16; ++i) {
    const int bits = mode.level_bits - (shape.anchors[shape.subset_of[i]] == i ? 1 : 0);
    for (int plane = 0; plane < mode.planes; ++plane) visit(block.levels[plane][i], bits);
  }
}

void clear_anchor_bits(Block& block) {
  const Mode& mode = modes[block.mode];
  const BlockShape& shape = block.shape();
  const int top = (1 << mode.level_bits) - 1;
  for (int plane = 0; plane < mode.planes; ++plane) {
    for (int subset = 0; subset < mode.subsets; ++subset) {
      if (block.levels[plane][shape.anchors[subset]] <= top / 2) continue;
      for (const uint8_t i : shape.texels(subset)) block.levels[plane][i] ^= top;
      for (int c = 0; c < 4; ++c) {
        if (block.plane_of(c) == plane)
          std::swap(block.ends[subset][0][c], block.ends[subset][1][c]);
      }
    }
  }
}

void put_solid(const Block& block, BlockBits& bits) {
  for (const uint8_t value : block.ends[0][0]) bits.put(value, 8);
  bits.put(block.hints.differential ? 1 : 0, 1);
  bits.put(block.hints.tables[0], 3);
  bits.put(block.hints.selector, 2);
  for (const uint8_t code : block.hints.base) bits.put(code, 5);
}

void put_hints(const Mode& mode, const Hints& hints, BlockBits& bits) {
  // BC1's hints let a transcoder skip parts of its search, and so can only make the picture worse.
  bits.put(0, mode.has_all_hints() ? 2 : 1);
  bits.put(hints.flipped ? 1 : 0, 1);
  bits.put(hints.differential ? 1 : 0, 1);
  for (const uint8_t table : hints.tables) bits.put(table, 3);
  if (mode.has_all_hints()) bits.put(hints.bias, 5);
  if (mode.has_alpha()) bits.put(hints.alpha, 8);
}

void put_endpoints(Block& block, BlockBits& bits) {
  const Range& range = range_of(modes[block.mode].endpoint_values);
  std::array<uint8_t, 18> codes{};
  int count = 0;
  for_each_endpoint(block, [&](uint8_t value) { codes[count++] = range.code_of[value]; });
  for_each_group(range.radix, count, [&](int first, int end, int width) {
    int number = 0;
    for (int i = end - 1; i >= first; --i) number = number * range.radix + (codes[i] >> range.bits);
    bits.put(number, width);
  });
  for (int i = 0; i < count; ++i) bits.put(codes[i] & ((1 << range.bits) - 1), range.bits);
}

void put_levels(Block& block, BlockBits& bits) {
  // Gathering them in one word first is much faster.
  uint64_t word = 0;
  int filled = 0;
  for_each_level(block, [&](uint64_t level, int width) {
    if (filled + width >= 64) bits.put(std::exchange(word, 0), std::exchange(filled, 0));
    word |= level << filled;  // NOLINT(clang-analyzer-core.BitwiseShift): no width is negative.
    filled += width;
  });
  bits.put(word, filled);
}

void take_endpoints(BlockBits& bits, Block& block) {
  const Mode& mode = modes[block.mode];
  const Range& range = range_of(mode.endpoint_values);
  std::array<int, 18> digits{};
  int count = 0;
  for_each_endpoint(block, [&](uint8_t) { ++count; });
  for_each_group(range.radix, count, [&](int first, int end, int width) {
    int number = bits.take(width);
    for (int i = first; i < end; ++i, number /= range.radix) digits[i] = number % range.radix;
  });
  int next = 0;
  for_each_endpoint(block, [&](uint8_t& value) {
    value = range.value_of[digits[next++] << range.bits | bits.take(range.bits)];
  });
  for (auto& ends : block.ends) {
    for (Rgba8& end : ends) {
      if (mode.color == Color::gray_alpha) end[1] = end[2] = end[0];
      if (!mode.has_alpha()) end[3] = 255;
    }
  }
}

}  // namespace

void pack(Block block, uint8_t* bytes) {
  const Mode& mode = modes[block.mode];
  BlockBits bits;
  bits.put(mode.prefix, mode.prefix_bits);
  if (block.mode == solid_mode) {
    put_solid(block, bits);
  } else {
    clear_anchor_bits(block);
    put_hints(mode, block.hints, bits);
    if (mode.variant_bits > 0) bits.put(block.variant, mode.variant_bits);
    put_endpoints(block, bits);
    put_levels(block, bits);
  }
  bits.store(bytes);
}

std::optional<Block> unpack(const uint8_t* bytes) {
  const auto* mode = std::ranges::find_if(modes, [&](const Mode& one) {
    return (bytes[0] & ((1 << one.prefix_bits) - 1)) == one.prefix;
  });
  if (mode == modes.end()) return std::nullopt;
  Block block{static_cast<uint8_t>(mode - modes.begin())};
  BlockBits bits(bytes);
  bits.take(mode->prefix_bits);
  if (block.mode == solid_mode) {
    for (uint8_t& value : block.ends[0][0]) value = bits.take(8);
    return block;
  }
  bits.take((mode->has_all_hints() ? 15 : 9) + (mode->has_alpha() ? 8 : 0));
  // Gray leaves only alpha for a second plane.
  block.variant = mode->variant_bits > 0 ? bits.take(mode->variant_bits) : 3;
  if (mode->subsets > 1 && block.variant >= shapes_of(block.mode).size()) return std::nullopt;
  take_endpoints(bits, block);
  for_each_level(block, [&](uint8_t& level, int width) { level = bits.take(width); });
  return block;
}

Tile<Rgba8> texels_of(const Block& block) {
  const BlockShape& shape = block.shape();
  const auto& weight_of = weights[modes[block.mode].level_bits - 1];
  // Laid out sample by sample, so that the mix becomes a few vector instructions.
  Tile<Rgba8> firsts;
  Tile<Rgba8> seconds;
  Tile<Rgba8> shares;
  for (int i = 0; i < 16; ++i) {
    firsts[i] = block.ends[shape.subset_of[i]][0];
    seconds[i] = block.ends[shape.subset_of[i]][1];
    shares[i].fill(weight_of[block.levels[0][i]]);
  }
  if (modes[block.mode].planes == 2) {
    for (int i = 0; i < 16; ++i) shares[i][block.variant] = weight_of[block.levels[1][i]];
  }
  using Samples = std::array<uint8_t, 64>;
  const auto first = std::bit_cast<Samples>(firsts);
  const auto second = std::bit_cast<Samples>(seconds);
  auto samples = std::bit_cast<Samples>(shares);
  for (int i = 0; i < 64; ++i) {
    // ASTC mixes 257 times the endpoints, and keeps the top 8 bits.
    const uint16_t mix = first[i] * (64 - samples[i]) + second[i] * samples[i];
    samples[i] = static_cast<uint16_t>(mix + (static_cast<uint16_t>(mix + 32) >> 8)) >> 6;
  }
  return std::bit_cast<Tile<Rgba8>>(samples);
}

}  // namespace uastc

void decode_uastc(ByteView blocks, Image& image) {
  const auto decode = [](const uint8_t* bytes) {
    constexpr Rgba8 magenta{255, 0, 255, 255};
    return texels_of(uastc::unpack(bytes).value_or(uastc::Block{.ends = {{{magenta}}}}));
  };
  if (image.layout().has_alpha()) return decode_tiles(blocks, 16, image, decode);
  decode_tiles(blocks, 16, image,
               [&](const uint8_t* bytes) { return without_alpha(decode(bytes)); });
}

}  // namespace kiln
