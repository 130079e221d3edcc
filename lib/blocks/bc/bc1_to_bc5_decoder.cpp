#include "kiln/blocks/bc.hpp"
#include "kiln/blocks/bc/colors.hpp"

namespace kiln {
namespace {

Rgba8 widen_565(uint16_t color) {
  return {widen(color >> 11, 5), widen(color >> 5 & 63, 6), widen(color & 31, 5), 255};
}

/// Only in BC1 itself does the order of the ends choose three colours and transparent black.
template <size_t channels>
Tile<std::array<uint8_t, channels>> unpack_colors(const uint8_t* bytes, bool is_bc1) {
  ColorBlock block{};
  std::memcpy(&block, bytes, sizeof block);
  const bool has_holes = is_bc1 && block.first <= block.second;
  std::array<Rgba8, 4> palette{widen_565(block.first), widen_565(block.second)};
  for (size_t c = 0; c < 4; ++c) {
    const int a = palette[0][c];
    const int b = palette[1][c];
    palette[2][c] = has_holes ? (a + b) / 2 : (2 * a + b) / 3;
    palette[3][c] = has_holes ? 0 : (a + 2 * b) / 3;
  }
  Tile<std::array<uint8_t, channels>> tile;
  for (size_t i = 0; i < 16; ++i) {
    std::copy_n(palette[block.indices >> 2 * i & 3].begin(), channels, tile[i].begin());
  }
  return tile;
}

/// One channel of BC3, BC4 or BC5.
Tile<uint8_t> unpack_ramp(const uint8_t* bytes, bool is_signed) {
  const auto endpoint = [&](uint8_t byte) {
    return is_signed ? std::max((byte ^ 0x80) - 1, 0) : byte;  // -127..127 becomes 0..254.
  };
  const int top = is_signed ? 254 : 255;
  const int a = endpoint(bytes[0]);
  const int b = endpoint(bytes[1]);
  const int steps = a > b ? 7 : 5;
  std::array<int, 8> ramp{a * steps, b * steps, 0, 0, 0, 0, 0, top * steps};
  for (int i = 1; i < steps; ++i) ramp[i + 1] = a * (steps - i) + b * i;
  for (int& value : ramp) value = (value * 255 + top * steps / 2) / (top * steps);
  uint64_t indices = 0;
  std::memcpy(&indices, bytes + 2, 6);
  Tile<uint8_t> tile;
  for (size_t i = 0; i < 16; ++i) tile[i] = ramp[indices >> 3 * i & 7];
  return tile;
}

template <size_t channels>
void decode_ramps(ByteView blocks, bool is_signed, Image& image) {
  decode_tiles(blocks, 8 * channels, image, [&](const uint8_t* block) {
    Tile<std::array<uint8_t, channels>> tile;
    for (size_t c = 0; c < channels; ++c) {
      const Tile<uint8_t> values = unpack_ramp(block + 8 * c, is_signed);
      for (size_t i = 0; i < 16; ++i) tile[i][c] = values[i];
    }
    return tile;
  });
}

}  // namespace

void decode_bc1(ByteView blocks, Image& image) {
  if (image.layout().has_alpha()) {
    decode_tiles(blocks, 8, image,
                 [](const uint8_t* block) { return unpack_colors<4>(block, true); });
  } else {
    decode_tiles(blocks, 8, image,
                 [](const uint8_t* block) { return unpack_colors<3>(block, true); });
  }
}

void decode_bc2(ByteView blocks, Image& image) {
  decode_tiles(blocks, 16, image, [](const uint8_t* block) {
    Tile<Rgba8> tile = unpack_colors<4>(block + 8, false);
    for (size_t i = 0; i < 16; ++i) tile[i][3] = widen(block[i / 2] >> 4 * (i % 2) & 15, 4);
    return tile;
  });
}

void decode_bc3(ByteView blocks, Image& image) {
  decode_tiles(blocks, 16, image, [](const uint8_t* block) {
    Tile<Rgba8> tile = unpack_colors<4>(block + 8, false);
    const Tile<uint8_t> alpha = unpack_ramp(block, false);
    for (size_t i = 0; i < 16; ++i) tile[i][3] = alpha[i];
    return tile;
  });
}

void decode_bc4(ByteView blocks, Image& image) { decode_ramps<1>(blocks, false, image); }
void decode_bc5(ByteView blocks, Image& image) { decode_ramps<2>(blocks, false, image); }
void decode_bc4_signed(ByteView blocks, Image& image) { decode_ramps<1>(blocks, true, image); }
void decode_bc5_signed(ByteView blocks, Image& image) { decode_ramps<2>(blocks, true, image); }

}  // namespace kiln
