#include "kiln/formats/gpu/block_compression.hpp"

#include <stb_dxt.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "kiln/core/parallel.hpp"

namespace kiln {
namespace {

using Rgba = std::array<uint8_t, 4>;
/// Sixteen texels, with as many bytes each as the format has channels.
using Tile = std::array<uint8_t, 64>;

/// The first half of a BC1 block, and the second of BC2 and BC3.
struct ColorBlock {
  uint16_t first;
  uint16_t second;
  uint32_t indices;
};

Rgba expand_565(uint16_t color) {
  const int r = color >> 11;
  const int g = (color >> 5) & 63;
  const int b = color & 31;
  return {static_cast<uint8_t>(r << 3 | r >> 2), static_cast<uint8_t>(g << 2 | g >> 4),
          static_cast<uint8_t>(b << 3 | b >> 2), 255};
}

/// With `holes`, the palette has three colours and transparent black.
std::array<Rgba, 4> color_palette(const ColorBlock& block, bool holes) {
  std::array<Rgba, 4> palette{expand_565(block.first), expand_565(block.second)};
  for (size_t c = 0; c < 4; ++c) {
    const int a = palette[0][c];
    const int b = palette[1][c];
    palette[2][c] = static_cast<uint8_t>(holes ? (a + b) / 2 : (2 * a + b) / 3);
    palette[3][c] = static_cast<uint8_t>(holes ? 0 : (a + 2 * b) / 3);
  }
  return palette;
}

int squared_distance(const Rgba& a, const uint8_t* b) {
  int sum = 0;
  for (size_t c = 0; c < 3; ++c) sum += (a[c] - b[c]) * (a[c] - b[c]);
  return sum;
}

/// stb_dxt knows only opaque blocks. It finds the endpoints for the texels that show; ordering them
/// the other way selects the palette with holes, whose indices are then chosen anew.
void compress_bc1(Tile tile, float alpha_cutoff, uint8_t* out) {
  std::array<bool, 16> hole{};
  std::array<size_t, 16> shown{};
  size_t shown_count = 0;
  for (size_t i = 0; i < 16; ++i) {
    hole[i] = static_cast<float>(std::exchange(tile[4 * i + 3], 255)) / 255 < alpha_cutoff;
    if (!hole[i]) shown[shown_count++] = i;
  }
  for (size_t i = 0; i < 16 && shown_count > 0; ++i) {
    if (hole[i]) std::copy_n(&tile[4 * shown[i % shown_count]], 4, &tile[4 * i]);
  }
  stb_compress_dxt_block(out, tile.data(), 0, STB_DXT_HIGHQUAL);
  if (shown_count == 16) return;

  ColorBlock block{};
  std::memcpy(&block, out, sizeof block);
  block = {std::min(block.first, block.second), std::max(block.first, block.second), 0};
  const std::array<Rgba, 4> palette = color_palette(block, true);
  for (size_t i = 0; i < 16; ++i) {
    const auto colors = std::span(palette).first(3);
    const auto nearest = std::ranges::min_element(
        colors, {}, [&](const Rgba& color) { return squared_distance(color, &tile[4 * i]); });
    block.indices |= static_cast<uint32_t>(hole[i] ? 3 : nearest - colors.begin()) << (2 * i);
  }
  std::memcpy(out, &block, sizeof block);
}

void decompress_color(const uint8_t* bytes, bool may_have_holes, size_t channels, Tile& tile) {
  ColorBlock block{};
  std::memcpy(&block, bytes, sizeof block);
  const auto palette = color_palette(block, may_have_holes && block.first <= block.second);
  for (size_t i = 0; i < 16; ++i) {
    std::copy_n(palette[(block.indices >> (2 * i)) & 3].begin(), channels, &tile[channels * i]);
  }
}

/// One channel of BC3, BC4 or BC5, written to every `step`th byte.
void decompress_ramp(const uint8_t* bytes, bool is_signed, uint8_t* out, size_t step) {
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
  for (size_t i = 0; i < 16; ++i)
    out[i * step] = static_cast<uint8_t>(ramp[(indices >> 3 * i) & 7]);
}

Tile decompress_block(const uint8_t* block, Coding coding, size_t channels) {
  Tile tile{};
  if (coding == Coding::bc1) {
    decompress_color(block, true, channels, tile);
  } else if (coding == Coding::bc2) {
    decompress_color(block + 8, false, 4, tile);
    for (size_t i = 0; i < 16; ++i) tile[4 * i + 3] = ((block[i / 2] >> 4 * (i % 2)) & 15) * 17;
  } else if (coding == Coding::bc3) {
    decompress_color(block + 8, false, 4, tile);
    decompress_ramp(block, false, &tile[3], 4);
  } else {
    const bool is_signed = coding == Coding::bc4_signed || coding == Coding::bc5_signed;
    for (size_t c = 0; c < channels; ++c) {
      decompress_ramp(block + 8 * c, is_signed, &tile[c], channels);
    }
  }
  return tile;
}

/// Where a block overhangs the image it repeats the texels inside, so that none outweighs another.
Tile gather_tile(const Image& image, int left, int top, size_t tile_channels) {
  const size_t channels = image.layout().channel_count();
  const int columns = std::min(4, image.width() - left);
  const int rows = std::min(4, image.height() - top);
  Tile tile{};
  tile.fill(255);
  uint8_t* to = tile.data();
  for (int y = 0; y < 4; ++y) {
    for (int x = 0; x < 4; ++x, to += tile_channels) {
      const uint8_t* from =
          image.texel(left + (x < columns ? x : x % columns), top + (y < rows ? y : y % rows));
      for (size_t c = 0; c < channels; ++c) to[c] = from[c];
    }
  }
  return tile;
}

/// Calls `visit(left, top, byte offset)` for each block, on all threads.
template <class Visit>
void for_each_block(const Image& image, const PixelFormat& format, Visit visit) {
  const size_t row_cost = size_t{16} * image.width();
  parallel_rows(divide_up(image.height(), 4), row_cost, [&](int first, int end) {
    for (int row = first; row < end; ++row) {
      size_t offset = row * format.row_bytes(image.width());
      for (int left = 0; left < image.width(); left += 4, offset += format.block_bytes) {
        visit(left, 4 * row, offset);
      }
    }
  });
}

}  // namespace

void compress_bc(const Image& image, const PixelFormat& format, float alpha_cutoff,
                 std::span<uint8_t> blocks) {
  const size_t tile_channels = format.channels == Channels::rgb ? 4 : format.channel_count();
  for_each_block(image, format, [&](int left, int top, size_t offset) {
    const Tile tile = gather_tile(image, left, top, tile_channels);
    uint8_t* out = &blocks[offset];
    switch (format.coding) {
      case Coding::bc1: return compress_bc1(tile, alpha_cutoff, out);
      case Coding::bc3: return stb_compress_dxt_block(out, tile.data(), 1, STB_DXT_HIGHQUAL);
      case Coding::bc4: return stb_compress_bc4_block(out, tile.data());
      default: return stb_compress_bc5_block(out, tile.data());
    }
  });
}

void decompress_bc(ByteView blocks, const PixelFormat& format, Image& image) {
  const size_t channels = format.channel_count();
  for_each_block(image, format, [&](int left, int top, size_t offset) {
    const Tile tile = decompress_block(&blocks[offset], format.coding, channels);
    for (int y = 0; y < std::min(4, image.height() - top); ++y) {
      std::copy_n(&tile[4 * channels * y], channels * std::min(4, image.width() - left),
                  image.texel(left, top + y));
    }
  });
}

}  // namespace kiln
