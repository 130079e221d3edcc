#include <limits>

#include "kiln/blocks/bc.hpp"
#include "kiln/blocks/bc/colors.hpp"

namespace kiln {
namespace {

Rgba8 widen_565(uint16_t color) {
  return {widen(color >> 11, 5), widen(color >> 5 & 63, 6), widen(color & 31, 5), 255};
}

/// What an 8-bit step is in samples of this type.
template <class T>
constexpr int step = std::numeric_limits<T>::max() / 255;

/// Calls `decode` with a value of the image's sample type.
void with_sample_type(const Image& image, auto decode) {
  image.layout().sample == Sample::u16 ? decode(uint16_t{}) : decode(uint8_t{});
}

/// Only in BC1 itself does the order of the ends choose three colours and transparent black.
template <class T, size_t channels>
Tile<std::array<T, channels>> unpack_colors(const uint8_t* bytes, bool is_bc1) {
  ColorBlock block{};
  std::memcpy(&block, bytes, sizeof block);
  const bool has_holes = is_bc1 && block.first <= block.second;
  const Rgba8 first = widen_565(block.first);
  const Rgba8 second = widen_565(block.second);
  std::array<std::array<T, channels>, 4> palette{};
  for (size_t c = 0; c < channels; ++c) {
    const int a = palette[0][c] = first[c] * step<T>;
    const int b = palette[1][c] = second[c] * step<T>;
    palette[2][c] = has_holes ? (a + b) / 2 : (2 * a + b) / 3;
    palette[3][c] = has_holes ? 0 : (a + 2 * b) / 3;
  }
  Tile<std::array<T, channels>> tile;
  for (size_t i = 0; i < 16; ++i) tile[i] = palette[block.indices >> 2 * i & 3];
  return tile;
}

/// One channel of BC3, BC4 or BC5.
template <class T>
Tile<T> unpack_ramp(const uint8_t* bytes, bool is_signed) {
  const auto endpoint = [&](uint8_t byte) {
    return is_signed ? std::max((byte ^ 0x80) - 1, 0) : byte;  // -127..127 becomes 0..254.
  };
  const int top = is_signed ? 254 : 255;
  const int a = endpoint(bytes[0]);
  const int b = endpoint(bytes[1]);
  const int steps = a > b ? 7 : 5;
  std::array<int, 8> ramp{a * steps, b * steps, 0, 0, 0, 0, 0, top * steps};
  for (int i = 1; i < steps; ++i) ramp[i + 1] = a * (steps - i) + b * i;
  for (int& value : ramp) value = (value * 255 * step<T> + top * steps / 2) / (top * steps);
  uint64_t indices = 0;
  std::memcpy(&indices, bytes + 2, 6);
  Tile<T> tile;
  for (size_t i = 0; i < 16; ++i) tile[i] = ramp[indices >> 3 * i & 7];
  return tile;
}

template <size_t channels>
void decode_colors(ByteView blocks, Image& image) {
  with_sample_type(image, [&]<class T>(T) {
    decode_tiles(blocks, 8, image,
                 [](const uint8_t* block) { return unpack_colors<T, channels>(block, true); });
  });
}

template <size_t channels>
void decode_ramps(ByteView blocks, bool is_signed, Image& image) {
  with_sample_type(image, [&]<class T>(T) {
    decode_tiles(blocks, 8 * channels, image, [&](const uint8_t* block) {
      Tile<std::array<T, channels>> tile;
      for (size_t c = 0; c < channels; ++c) {
        const Tile<T> values = unpack_ramp<T>(block + 8 * c, is_signed);
        for (size_t i = 0; i < 16; ++i) tile[i][c] = values[i];
      }
      return tile;
    });
  });
}

}  // namespace

void decode_bc1(ByteView blocks, Image& image) {
  image.layout().has_alpha() ? decode_colors<4>(blocks, image) : decode_colors<3>(blocks, image);
}

void decode_bc2(ByteView blocks, Image& image) {
  decode_tiles(blocks, 16, image, [](const uint8_t* block) {
    Tile<Rgba8> tile = unpack_colors<uint8_t, 4>(block + 8, false);
    for (size_t i = 0; i < 16; ++i) tile[i][3] = widen(block[i / 2] >> 4 * (i % 2) & 15, 4);
    return tile;
  });
}

void decode_bc3(ByteView blocks, Image& image) {
  with_sample_type(image, [&]<class T>(T) {
    decode_tiles(blocks, 16, image, [](const uint8_t* block) {
      auto tile = unpack_colors<T, 4>(block + 8, false);
      const Tile<T> alpha = unpack_ramp<T>(block, false);
      for (size_t i = 0; i < 16; ++i) tile[i][3] = alpha[i];
      return tile;
    });
  });
}

void decode_bc4(ByteView blocks, Image& image) { decode_ramps<1>(blocks, false, image); }
void decode_bc5(ByteView blocks, Image& image) { decode_ramps<2>(blocks, false, image); }
void decode_bc4_signed(ByteView blocks, Image& image) { decode_ramps<1>(blocks, true, image); }
void decode_bc5_signed(ByteView blocks, Image& image) { decode_ramps<2>(blocks, true, image); }

}  // namespace kiln
