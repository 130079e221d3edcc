#include <algorithm>
#include <limits>

#include "kiln/blocks/etc.hpp"
#include "kiln/blocks/etc/format.hpp"
#include "kiln/blocks/tiles.hpp"

namespace kiln {
namespace etc {
namespace {

using Rgb = std::array<int, 3>;
using Rgba = std::array<uint8_t, 4>;
using Palette = std::array<Rgba, 4>;

class Word {
 public:
  explicit Word(const uint8_t* block) {
    for (int i = 0; i < 8; ++i) bits_ = bits_ << 8 | block[i];
  }
  /// The bits from `top` down to `bottom`, as the specification's tables number them.
  int operator()(int top, int bottom) const {
    return static_cast<int>(bits_ >> bottom & ((1U << (top - bottom + 1)) - 1));
  }
  int operator[](int bit) const { return (*this)(bit, bit); }

 private:
  uint64_t bits_ = 0;
};

int widen(int value, int bits) { return value << (8 - bits) | value >> (2 * bits - 8); }
Rgb widen(Rgb color, int bits) {
  return {widen(color[0], bits), widen(color[1], bits), widen(color[2], bits)};
}

Rgba shade(const Rgb& base, float step) {
  Rgba color{0, 0, 0, 255};
  for (int c = 0; c < 3; ++c) color[c] = std::clamp(base[c] + static_cast<int>(step), 0, 255);
  return color;
}

/// With `holes`, selector 2 is transparent.
Tile<Rgba> paint(Word word, std::array<Palette, 2> halves, bool holes) {
  if (holes) halves[0][2] = halves[1][2] = {};
  Tile<Rgba> tile;
  for (int i = 0; i < 16; ++i) {
    const int bit = transposed(i);
    const int half = (word[32] == 1 ? i : bit) / 8;
    tile[i] = halves[half][2 * word[16 + bit] + word[bit]];
  }
  return tile;
}

Tile<Rgba> decode_halves(Word word, const Rgb& first, const Rgb& second, bool holes) {
  const auto palette = [&](const Rgb& base, int table) {
    const float small = holes ? 0 : small_steps[table];
    const float large = large_steps[table];
    return Palette{shade(base, small), shade(base, large), shade(base, -small),
                   shade(base, -large)};
  };
  return paint(word, {palette(first, word(39, 37)), palette(second, word(36, 34))}, holes);
}

Tile<Rgba> decode_t(Word word, bool holes) {
  const Rgb lone = widen({word(60, 59) << 2 | word(57, 56), word(55, 52), word(51, 48)}, 4);
  const Rgb base = widen({word(47, 44), word(43, 40), word(39, 36)}, 4);
  const float step = distances[word(35, 34) << 1 | word[32]];
  const Palette palette{shade(lone, 0), shade(base, step), shade(base, 0), shade(base, -step)};
  return paint(word, {palette, palette}, holes);
}

Tile<Rgba> decode_h(Word word, bool holes) {
  const Rgb a =
      widen({word(62, 59), word(58, 56) << 1 | word[52], word[51] << 3 | word(49, 47)}, 4);
  const Rgb b = widen({word(46, 43), word(42, 39), word(38, 35)}, 4);
  const float step = distances[word[34] << 2 | word[32] << 1 | (a >= b ? 1 : 0)];
  const Palette palette{shade(a, step), shade(a, -step), shade(b, step), shade(b, -step)};
  return paint(word, {palette, palette}, holes);
}

Tile<Rgba> decode_planar(Word word) {
  const auto color = [](int r, int g, int b) { return Rgb{widen(r, 6), widen(g, 7), widen(b, 6)}; };
  const Rgb origin = color(word(62, 57), word[56] << 6 | word(54, 49),
                           word[48] << 5 | word(44, 43) << 3 | word(41, 39));
  const Rgb right = color(word(38, 34) << 1 | word[32], word(31, 25), word(24, 19));
  const Rgb below = color(word(18, 13), word(12, 6), word(5, 0));
  Tile<Rgba> tile;
  for (int i = 0; i < 16; ++i) {
    Rgb mix;
    for (int c = 0; c < 3; ++c) {
      const int rise = i % 4 * (right[c] - origin[c]) + i / 4 * (below[c] - origin[c]);
      mix[c] = origin[c] + ((rise + 2) >> 2);
    }
    tile[i] = shade(mix, 0);
  }
  return tile;
}

/// With one bit of alpha there is no individual mode, and its bit says whether all is opaque.
Tile<Rgba> decode_color(const uint8_t* block, bool one_bit_alpha) {
  const Word word(block);
  const bool holes = word[33] == 0;
  if (holes && !one_bit_alpha) {
    return decode_halves(word, widen({word(63, 60), word(55, 52), word(47, 44)}, 4),
                         widen({word(59, 56), word(51, 48), word(43, 40)}, 4), false);
  }
  const Rgb first{word(63, 59), word(55, 51), word(47, 43)};
  Rgb second;
  for (int c = 0; c < 3; ++c) second[c] = first[c] + (word(58 - 8 * c, 56 - 8 * c) ^ 4) - 4;
  const auto overflows = [&](int c) { return second[c] < 0 || second[c] > 31; };
  if (overflows(0)) return decode_t(word, holes);
  if (overflows(1)) return decode_h(word, holes);
  if (overflows(2)) return decode_planar(word);
  return decode_halves(word, widen(first, 5), widen(second, 5), holes);
}

/// Fills one channel of a tile with `value(modifier)`.
template <class Texel, class Value>
void decode_eac(Word word, Tile<Texel>& tile, int channel, Value value) {
  std::array<typename Texel::value_type, 8> palette;
  for (int i = 0; i < 8; ++i) palette[i] = value(eac_modifier(word(51, 48), i));
  for (int i = 0; i < 16; ++i) tile[transposed(i)][channel] = palette[word(47 - 3 * i, 45 - 3 * i)];
}

template <class Sample, int Channels>
Tile<std::array<Sample, Channels>> decode_eleven_bits(const uint8_t* block, bool is_signed) {
  Tile<std::array<Sample, Channels>> tile;
  for (int c = 0; c < Channels; ++c, block += 8) {
    const Word word(block);
    // Signed values are moved from -1023..1023 to 0..2046.
    const int top = is_signed ? 2046 : 2047;
    const int base = is_signed ? 8 * std::max((word(63, 56) ^ 128) - 128, -127) + 1023  //
                               : 8 * word(63, 56) + 4;
    const int step = std::max(8 * word(55, 52), 1);
    decode_eac(word, tile, c, [&](int modifier) {
      const int value = std::clamp(base + step * modifier, 0, top);
      return (value * std::numeric_limits<Sample>::max() + top / 2) / top;
    });
  }
  return tile;
}

template <int Channels>
void decode_r11(ByteView blocks, Image& image, bool is_signed) {
  const auto decode = [&](auto decode_block) {
    decode_tiles(blocks, size_t{8} * Channels, image,
                 [&](const uint8_t* block) { return decode_block(block, is_signed); });
  };
  if (image.layout().sample == Sample::u16) return decode(decode_eleven_bits<uint16_t, Channels>);
  decode(decode_eleven_bits<uint8_t, Channels>);
}

}  // namespace
}  // namespace etc

void decode_etc2_rgb(ByteView blocks, Image& image) {
  decode_tiles(blocks, 8, image,
               [](const uint8_t* block) { return without_alpha(etc::decode_color(block, false)); });
}

void decode_etc2_rgba1(ByteView blocks, Image& image) {
  decode_tiles(blocks, 8, image,
               [](const uint8_t* block) { return etc::decode_color(block, true); });
}

void decode_etc2_rgba(ByteView blocks, Image& image) {
  decode_tiles(blocks, 16, image, [](const uint8_t* block) {
    Tile<etc::Rgba> tile = etc::decode_color(block + 8, false);
    const etc::Word word(block);
    etc::decode_eac(word, tile, 3, [&](int modifier) {
      return std::clamp(word(63, 56) + word(55, 52) * modifier, 0, 255);
    });
    return tile;
  });
}

void decode_eac_r(ByteView blocks, Image& image) { etc::decode_r11<1>(blocks, image, false); }
void decode_eac_rg(ByteView blocks, Image& image) { etc::decode_r11<2>(blocks, image, false); }
void decode_eac_r_signed(ByteView blocks, Image& image) { etc::decode_r11<1>(blocks, image, true); }
void decode_eac_rg_signed(ByteView blocks, Image& image) {
  etc::decode_r11<2>(blocks, image, true);
}

}  // namespace kiln
