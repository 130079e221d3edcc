#include "kiln/tests/support/uastc_transcoder.hpp"

#include <cmath>

#include "kiln/blocks/block_bits.hpp"
#include "kiln/blocks/etc/format.hpp"
#include "kiln/blocks/uastc/block.hpp"

namespace kiln::test {
namespace {

using Ends = std::array<Rgba8, 2>;

int widen(int code, int bits) { return code << (8 - bits) | code >> (2 * bits - 8); }

Ends with_p_bits(const Ends& ends, int bits, int channels, bool shared) {
  const int top = (1 << bits) - 1;
  std::array<Ends, 2> by_p{ends, ends};
  std::array<std::array<int, 2>, 2> errors{};
  for (int i = 0; i < 4 * channels; ++i) {
    const int p = i % 2;
    const int end = i / 2 % 2;
    const int value = ends[end][i / 4];
    const int code = std::min((value * top - 255 * p + 255) / 510 * 2 + p, top - 1 + p);
    by_p[p][end][i / 4] = widen(code, bits);
    errors[shared ? 0 : end][p] += (widen(code, bits) - value) * (widen(code, bits) - value);
  }
  const auto p_of = [&](int end) { return errors[end][1] < errors[end][0] ? 1 : 0; };
  return {by_p[p_of(0)][0], by_p[p_of(shared ? 0 : 1)][1]};
}

Ends bc7_ends(const uastc::Block& block, Ends ends) {
  const int mode = uastc::modes[block.mode].bc7_mode;
  if (mode == 1) return with_p_bits(ends, 7, 3, true);
  if (mode == 3) return with_p_bits(ends, 8, 3, false);
  if (mode >= 6) return with_p_bits(ends, mode == 6 ? 8 : 6, 4, false);
  const int bits = mode == 2 ? 5 : 7;
  for (Rgba8& end : ends) {
    for (int c = 0; c < 4; ++c) {
      if (block.plane_of(c) == 0) end[c] = widen((end[c] * ((1 << bits) - 1) + 127) / 255, bits);
    }
  }
  return ends;
}

int bc7_weight(const uastc::Mode& mode, int level) {
  constexpr std::array from_5_bits{0, 0, 1, 1, 2,  2,  3,  3,  4,  4,  5,  5,  6,  6,  6,  7,
                                   8, 9, 9, 9, 10, 10, 11, 11, 12, 12, 13, 13, 14, 14, 15, 15};
  double place = level / ((1 << mode.level_bits) - 1.0);
  if (mode.bc7_mode == 6)
    place = (mode.level_bits == 5 ? from_5_bits[level] : std::round(15 * place)) / 15;
  return static_cast<int>(std::lround(64 * place));
}

Tile<Rgba8> as_bc7(const uint8_t* bytes) {
  const uastc::Block block = uastc::unpack(bytes).value();
  Tile<Rgba8> tile = texels_of(block);
  for (int i = 0; i < 16 && block.mode != uastc::solid_mode; ++i) {
    const Ends ends = bc7_ends(block, block.ends[block.shape().subset_of[i]]);
    for (int c = 0; c < 4; ++c) {
      const int weight = bc7_weight(uastc::modes[block.mode], block.levels[block.plane_of(c)][i]);
      tile[i][c] = (ends[0][c] * (64 - weight) + ends[1][c] * weight + 32) >> 6;
    }
  }
  return tile;
}

/// From the darkest to the brightest.
std::array<Rgba8, 4> etc1_palette(const std::array<int, 3>& code, bool differential, int table) {
  const float small = etc::small_steps[table];
  const float large = etc::large_steps[table];
  std::array<Rgba8, 4> palette{};
  for (int i = 0; i < 12; ++i) {
    const auto step = static_cast<int>(std::array{-large, -small, small, large}[i / 3]);
    palette[i / 3][i % 3] = std::clamp(widen(code[i % 3], differential ? 5 : 4) + step, 0, 255);
  }
  return palette;
}

int biased(int code, int step, int top) {
  if (code == 0) return step == -2 ? 3 : step + 1;
  if (code == top) return code + step - 1;
  return code + step < 0 ? code - step : code + step;
}

void transcode_colors(BlockBits& bits, bool has_bias, Tile<Rgba8>& tile) {
  const bool flipped = bits.take(1) == 1;
  const bool differential = bits.take(1) == 1;
  const std::array tables{bits.take(3), bits.take(3)};
  const int bias = has_bias ? bits.take(5) : 0;
  const auto half_of = [&](int i) { return flipped ? i / 8 : i % 4 / 2; };
  const int top = differential ? 31 : 15;
  std::array<std::array<int, 3>, 2> codes{};
  for (int c = 0; c < 3; ++c) {
    for (int i = 0; i < 16; ++i) codes[half_of(i)][c] += tile[i][c];
    for (int h = 0; h < 2; ++h) {
      codes[h][c] = (codes[h][c] * top + 1020) / (8 * 255);
      if (has_bias) codes[h][c] = biased(codes[h][c], uastc::etc1_bias_step(bias, h, c), top);
    }
    if (differential) codes[1][c] = std::clamp(codes[1][c], codes[0][c] - 4, codes[0][c] + 3);
  }
  const auto luma = [](const Rgba8& color) {
    return 54 * color[0] + 183 * color[1] + 19 * color[2];
  };
  for (int i = 0; i < 16; ++i) {
    const Rgba8 color =
        std::ranges::min(etc1_palette(codes[half_of(i)], differential, tables[half_of(i)]), {},
                         [&](const Rgba8& one) { return std::abs(luma(one) - luma(tile[i])); });
    std::copy_n(color.begin(), 3, tile[i].begin());
  }
}

void transcode_alpha(BlockBits& bits, Tile<Rgba8>& tile) {
  const int table = bits.take(4);
  const int multiplier = bits.take(4);
  const auto [low, high] =
      std::ranges::minmax(tile, {}, [](const Rgba8& texel) { return texel[3]; });
  if (low[3] == high[3]) return;
  const double under = -etc::eac_modifier(table, 3);
  const auto base =
      static_cast<int>(std::lround(low[3] + (high[3] - low[3]) * under / (2 * under - 1)));
  std::array<int, 8> palette{};
  for (int i = 0; i < 8; ++i)
    palette[i] = std::clamp(base + multiplier * etc::eac_modifier(table, i), 0, 255);
  for (Rgba8& texel : tile) {
    texel[3] = std::ranges::min(palette, {}, [&](int alpha) { return std::abs(alpha - texel[3]); });
  }
}

Tile<Rgba8> as_etc2(const uint8_t* bytes) {
  const uastc::Block block = uastc::unpack(bytes).value();
  const uastc::Mode& mode = uastc::modes[block.mode];
  Tile<Rgba8> tile = texels_of(block);
  BlockBits bits(bytes);
  bits.take(mode.prefix_bits);
  if (block.mode == uastc::solid_mode) {
    for (int c = 0; c < 4; ++c) bits.take(8);
    const bool differential = bits.take(1) == 1;
    const int table = bits.take(3);
    const int selector = bits.take(2);
    const Rgba8 color =
        etc1_palette({bits.take(5), bits.take(5), bits.take(5)}, differential, table)[selector];
    for (Rgba8& texel : tile) std::copy_n(color.begin(), 3, texel.begin());
    return tile;
  }
  const bool has_bias = block.mode < 10 || block.mode > 12;
  bits.take(has_bias ? 2 : 1);
  transcode_colors(bits, has_bias, tile);
  if (mode.has_alpha()) transcode_alpha(bits, tile);
  return tile;
}

}  // namespace

void decode_uastc_as_bc7(ByteView blocks, Image& image) { decode_tiles(blocks, 16, image, as_bc7); }
void decode_uastc_as_etc2(ByteView blocks, Image& image) {
  decode_tiles(blocks, 16, image, as_etc2);
}

}  // namespace kiln::test
