#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include "kiln/core/image.hpp"
#include "kiln/core/parallel.hpp"

// A tile is the 16 texels of one block, in reading order.
namespace kiln {

/// `Texel` has the size of one of the image's texels, such as `std::array<uint8_t, 3>`.
template <class Texel>
using Tile = std::array<Texel, 16>;

inline int block_columns(const Image& image) { return divide_up(image.width(), 4); }
inline int block_rows(const Image& image) { return divide_up(image.height(), 4); }

/// Where a block overhangs the image it repeats the texels inside, so that none outweighs another.
template <class Texel>
Tile<Texel> read_tile(const Image& image, int column, int row) {
  const int width = std::min(4, image.width() - 4 * column);
  const int height = std::min(4, image.height() - 4 * row);
  Tile<Texel> tile;
  for (int y = 0; y < 4; ++y) {
    const uint8_t* from = image.texel(4 * column, 4 * row + (y < height ? y : y % height));
    if (width == 4) {
      std::memcpy(&tile[4 * y], from, 4 * sizeof(Texel));
      continue;
    }
    for (int x = 0; x < 4; ++x) {
      std::memcpy(&tile[4 * y + x], from + x % width * sizeof(Texel), sizeof(Texel));
    }
  }
  return tile;
}

template <class Texel>
void write_tile(const Tile<Texel>& tile, int column, int row, Image& image) {
  const int width = std::min(4, image.width() - 4 * column);
  for (int y = 0; y < std::min(4, image.height() - 4 * row); ++y) {
    std::memcpy(image.texel(4 * column, 4 * row + y), &tile[4 * y], width * sizeof(Texel));
  }
}

inline Tile<std::array<uint8_t, 3>> without_alpha(const Tile<std::array<uint8_t, 4>>& tile) {
  Tile<std::array<uint8_t, 3>> colors;
  for (int i = 0; i < 16; ++i) std::copy_n(tile[i].begin(), 3, colors[i].begin());
  return colors;
}

/// Calls `work(first, end)` for bands of block rows, on all threads.
inline void parallel_block_rows(const Image& image, const std::function<void(int, int)>& work) {
  parallel_rows(block_rows(image), size_t{32} * image.width(), work);
}

/// A whole decoder, from `decode(const uint8_t* block)`, which returns a tile.
template <class Decode>
void decode_tiles(ByteView blocks, size_t block_bytes, Image& image, Decode decode) {
  const int columns = block_columns(image);
  parallel_block_rows(image, [&](int first, int end) {
    for (int row = first; row < end; ++row) {
      for (int column = 0; column < columns; ++column) {
        const size_t index = static_cast<size_t>(row) * columns + column;
        write_tile(decode(&blocks[index * block_bytes]), column, row, image);
      }
    }
  });
}

}  // namespace kiln
