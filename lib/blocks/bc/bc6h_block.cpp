#include "kiln/blocks/bc/bc6h_block.hpp"

#include "kiln/blocks/bc.hpp"
#include "kiln/blocks/bc/bptc.hpp"
#include "kiln/core/small_floats.hpp"

namespace kiln {
namespace {

// "g2:3-0" is bits 3 to 0 of the third endpoint's green. A rising range is stored in reverse.
// clang-format off
constexpr std::array<Bc6hMode, 14> modes{{
  {15, 1, 16, {4, 4, 4},
   "r0:9-0 g0:9-0 b0:9-0 r1:3-0 r0:10-15 g1:3-0 g0:10-15 b1:3-0 b0:10-15"},
  {11, 1, 12, {8, 8, 8},
   "r0:9-0 g0:9-0 b0:9-0 r1:7-0 r0:10-11 g1:7-0 g0:10-11 b1:7-0 b0:10-11"},
  {7, 1, 11, {9, 9, 9},
   "r0:9-0 g0:9-0 b0:9-0 r1:8-0 r0:10 g1:8-0 g0:10 b1:8-0 b0:10"},
  {3, 1, 10, {10, 10, 10},
   "r0:9-0 g0:9-0 b0:9-0 r1:9-0 g1:9-0 b1:9-0"},
  {2, 2, 11, {5, 4, 4},
   "r0:9-0 g0:9-0 b0:9-0 r1:4-0 r0:10 g2:3-0 g1:3-0 g0:10 b3:0 g3:3-0 b1:3-0 b0:10 b3:1 "
   "b2:3-0 r2:4-0 b3:2 r3:4-0 b3:3"},
  {6, 2, 11, {4, 5, 4},
   "r0:9-0 g0:9-0 b0:9-0 r1:3-0 r0:10 g3:4 g2:3-0 g1:4-0 g0:10 g3:3-0 b1:3-0 b0:10 b3:1 "
   "b2:3-0 r2:3-0 b3:0 b3:2 r3:3-0 g2:4 b3:3"},
  {10, 2, 11, {4, 4, 5},
   "r0:9-0 g0:9-0 b0:9-0 r1:3-0 r0:10 b2:4 g2:3-0 g1:3-0 g0:10 b3:0 g3:3-0 b1:4-0 b0:10 "
   "b2:3-0 r2:3-0 b3:1 b3:2 r3:3-0 b3:4 b3:3"},
  {0, 2, 10, {5, 5, 5},
   "g2:4 b2:4 b3:4 r0:9-0 g0:9-0 b0:9-0 r1:4-0 g3:4 g2:3-0 g1:4-0 b3:0 g3:3-0 b1:4-0 b3:1 "
   "b2:3-0 r2:4-0 b3:2 r3:4-0 b3:3"},
  {14, 2, 9, {5, 5, 5},
   "r0:8-0 b2:4 g0:8-0 g2:4 b0:8-0 b3:4 r1:4-0 g3:4 g2:3-0 g1:4-0 b3:0 g3:3-0 b1:4-0 b3:1 "
   "b2:3-0 r2:4-0 b3:2 r3:4-0 b3:3"},
  {18, 2, 8, {6, 5, 5},
   "r0:7-0 g3:4 b2:4 g0:7-0 b3:2 g2:4 b0:7-0 b3:3 b3:4 r1:5-0 g2:3-0 g1:4-0 b3:0 g3:3-0 "
   "b1:4-0 b3:1 b2:3-0 r2:5-0 r3:5-0"},
  {22, 2, 8, {5, 6, 5},
   "r0:7-0 b3:0 b2:4 g0:7-0 g2:5 g2:4 b0:7-0 g3:5 b3:4 r1:4-0 g3:4 g2:3-0 g1:5-0 g3:3-0 "
   "b1:4-0 b3:1 b2:3-0 r2:4-0 b3:2 r3:4-0 b3:3"},
  {26, 2, 8, {5, 5, 6},
   "r0:7-0 b3:1 b2:4 g0:7-0 b2:5 g2:4 b0:7-0 b3:5 b3:4 r1:4-0 g3:4 g2:3-0 g1:4-0 b3:0 g3:3-0 "
   "b1:5-0 b2:3-0 r2:4-0 b3:2 r3:4-0 b3:3"},
  {1, 2, 7, {6, 6, 6},
   "g2:5 g3:4 g3:5 r0:6-0 b3:0 b3:1 b2:4 g0:6-0 b2:5 b3:2 g2:4 b0:6-0 b3:3 b3:5 b3:4 r1:5-0 "
   "g2:3-0 g1:5-0 g3:3-0 b1:5-0 b2:3-0 r2:5-0 r3:5-0"},
  {30, 2, 6, {6, 6, 6},
   "r0:5-0 g3:4 b3:0 b3:1 b2:4 g0:5-0 g2:5 b2:5 b3:2 g2:4 b0:5-0 g3:5 b3:3 b3:5 b3:4 r1:5-0 "
   "g2:3-0 g1:5-0 g3:3-0 b1:5-0 b2:3-0 r2:5-0 r3:5-0"},
}};
// clang-format on

/// A run of one endpoint's bits.
struct Field {
  uint8_t end = 0;
  uint8_t channel = 0;
  uint8_t shift = 0;
  uint8_t count = 0;
};

/// Unused fields have no bits.
using Fields = std::array<Field, 24>;

constexpr Fields parse(std::string_view layout) {
  Fields fields{};
  size_t at = 0;
  const auto number = [&] {
    uint8_t value = 0;
    for (++at; at < layout.size() && layout[at] >= '0' && layout[at] <= '9'; ++at) {
      value = 10 * value + layout[at] - '0';
    }
    return value;
  };
  for (size_t count = 0; at < layout.size(); ++at) {
    const uint8_t channel = std::string_view("rgb").find(layout[at]);
    const uint8_t end = number();
    const uint8_t from = number();
    const uint8_t to = at < layout.size() && layout[at] == '-' ? number() : from;
    if (from >= to) {
      fields[count++] = {end, channel, to, static_cast<uint8_t>(from - to + 1)};
    } else {
      for (uint8_t bit = to; bit >= from; --bit) fields[count++] = {end, channel, bit, 1};
    }
  }
  return fields;
}

const Fields& fields_of(const Bc6hMode& mode) {
  static constexpr auto all = [] {
    std::array<Fields, modes.size()> parsed{};
    for (size_t i = 0; i < modes.size(); ++i) parsed[i] = parse(modes[i].layout);
    return parsed;
  }();
  return all[&mode - modes.data()];
}

using Codes = std::array<std::array<int, 3>, 4>;

int extend_sign(int value, int bits) { return value << (32 - bits) >> (32 - bits); }

int signed_value_of(int code, int bits) {
  if (bits == 16 || code == 0) return code;
  const int size = std::abs(code);
  const int value = size >= (1 << (bits - 1)) - 1 ? 0x7FFF : ((size << 15) + 0x4000) >> (bits - 1);
  return code < 0 ? -value : value;
}

float signed_light(int number) {
  return unpack_half((number < 0 ? 0x8000 : 0) | std::abs(number) * 31 >> 5);
}

Codes take_ends(const Bc6hMode& mode, bool is_signed, BlockBits& bits) {
  Codes codes{};
  for (const Field& field : fields_of(mode)) {
    codes[field.end][field.channel] |= bits.take(field.count) << field.shift;
  }
  const int precision = mode.endpoint_bits;
  Codes ends;
  for (int end = 0; end < 4; ++end) {
    for (int c = 0; c < 3; ++c) {
      int code = codes[end][c];
      if (end > 0 && mode.has_deltas()) {
        code = (codes[0][c] + extend_sign(code, mode.delta_bits[c])) & ((1 << precision) - 1);
      }
      ends[end][c] = is_signed ? signed_value_of(extend_sign(code, precision), precision)
                               : mode.value_of(code);
    }
  }
  return ends;
}

template <bool is_signed>
Tile<std::array<float, 3>> unpack_bc6h(const uint8_t* bytes) {
  Tile<std::array<float, 3>> tile{};
  BlockBits bits(bytes);
  const int number = bits.take((bytes[0] & 2) == 0 ? 2 : 5);
  const auto* mode = std::ranges::find(modes, number, &Bc6hMode::number);
  if (mode == modes.end()) return tile;
  const Codes ends = take_ends(*mode, is_signed, bits);
  const BlockShape& shape = bptc_shapes(mode->subsets)[mode->subsets == 1 ? 0 : bits.take(5)];
  const Tile<uint8_t> levels = take_levels(shape, mode->level_bits(), bits);
  for (int i = 0; i < 16; ++i) {
    const int first = 2 * shape.subset_of[i];
    for (int c = 0; c < 3; ++c) {
      const int mix = bptc_mix(ends[first][c], ends[first + 1][c], mode->level_bits(), levels[i]);
      tile[i][c] = is_signed ? signed_light(mix) : bc6h_light(mix);
    }
  }
  return tile;
}

}  // namespace

int Bc6hMode::value_of(int code) const {
  if (code == 0) return 0;
  return code == (1 << endpoint_bits) - 1 ? 0xFFFF : (2 * code + 1) << (16 - endpoint_bits) >> 1;
}

std::span<const Bc6hMode> bc6h_modes(int subsets) {
  return subsets == 1 ? std::span(modes).first(4) : std::span(modes).subspan(4);
}

int Bc6hBlock::clamp_ends() {
  int most = 0;
  for (int c = 0; c < 3 && mode->has_deltas(); ++c) {
    const int base = mode->code_of(ends[0][c]);
    const int reach = 1 << (mode->delta_bits[c] - 1);
    for (int end = 1; end < 2 * mode->subsets; ++end) {
      const int code = mode->code_of(ends[end][c]);
      const int clamped = std::clamp(code, base - reach, base + reach - 1);
      if (clamped != code) ends[end][c] = mode->value_of(clamped);
      most = std::max(most, std::abs(clamped - code));
    }
  }
  return most;
}

float Bc6hBlock::assign_levels(const Tile<Rgba16>& tile) {
  const BlockShape& split = shape();
  const int level_bits = mode->level_bits();
  const int top = (1 << level_bits) - 1;
  float error = 0;
  for (int subset = 0; subset < split.subset_count; ++subset) {
    const Rgba16& first = ends[2 * subset];
    std::array<float, 3> span{};
    for (int c = 0; c < 3; ++c) span[c] = ends[2 * subset + 1][c] - first[c];
    const float scale = top / (span[0] * span[0] + span[1] * span[1] + span[2] * span[2] + 1);
    for (const uint8_t i : split.texels(subset)) {
      float place = 0;
      for (int c = 0; c < 3; ++c) place += (tile[i][c] - first[c]) * span[c] * scale;
      const float most = i == split.anchors[subset] ? top >> 1 : top;
      levels[i] = static_cast<uint8_t>(std::clamp(place + 0.5F, 0.0F, most));
      const float weight = bptc_weights[level_bits][levels[i]] / 64.0F;
      for (int c = 0; c < 3; ++c) {
        const float miss = tile[i][c] - first[c] - span[c] * weight;
        error += miss * miss;
      }
    }
  }
  return error;
}

Tile<Rgba16> Bc6hBlock::numbers() const {
  const Tile<uint8_t>& subset_of = shape().subset_of;
  const Tile<uint8_t>& weights = bptc_weights[mode->level_bits()];
  // Two channels fit in a word with room for their products, so they are mixed together.
  constexpr uint64_t mask = 0x0000FFFF0000FFFF;
  const auto words = std::bit_cast<std::array<uint64_t, 4>>(ends);
  Tile<Rgba16> tile;
  for (int i = 0; i < 16; ++i) {
    const uint64_t weight = weights[levels[i]];
    const auto mix = [&](int shift) {
      const uint64_t first = words[2 * subset_of[i]] >> shift & mask;
      const uint64_t second = words[2 * subset_of[i] + 1] >> shift & mask;
      return ((first * (64 - weight) + second * weight + 0x2000000020) >> 6 & mask) << shift;
    };
    tile[i] = std::bit_cast<Rgba16>(mix(0) | mix(16));
  }
  return tile;
}

void pack_bc6h(const Bc6hBlock& block, uint8_t* bytes) {
  const Bc6hMode& mode = *block.mode;
  Codes codes;
  for (int end = 0; end < 4; ++end) {
    for (int c = 0; c < 3; ++c) {
      const int base = end > 0 && mode.has_deltas() ? codes[0][c] : 0;
      codes[end][c] = mode.code_of(block.ends[end][c]) - base;
    }
  }
  BlockBits bits;
  bits.put(mode.number, mode.number < 2 ? 2 : 5);
  for (const Field& field : fields_of(mode)) {
    bits.put(codes[field.end][field.channel] >> field.shift & ((1 << field.count) - 1),
             field.count);
  }
  if (mode.subsets == 2) bits.put(block.shape_number, 5);
  put_levels(block.levels, block.shape(), mode.level_bits(), bits);
  bits.store(bytes);
}

void decode_bc6h(ByteView blocks, Image& image) {
  decode_tiles(blocks, 16, image, unpack_bc6h<false>);
}

void decode_bc6h_signed(ByteView blocks, Image& image) {
  decode_tiles(blocks, 16, image, unpack_bc6h<true>);
}

}  // namespace kiln
