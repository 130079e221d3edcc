#include "kiln/blocks/chunks.hpp"

#include <vector>

namespace kiln {
namespace {

size_t block_count(const Image& image) {
  return static_cast<size_t>(block_columns(image)) * block_rows(image);
}

template <size_t channels>
void read_tiles(const Image& image, size_t first, std::span<Tile<Rgba8>> tiles) {
  const int columns = block_columns(image);
  auto column = static_cast<int>(first % columns);
  auto row = static_cast<int>(first / columns);
  for (Tile<Rgba8>& tile : tiles) {
    const auto narrow = read_tile<std::array<uint8_t, channels>>(image, column, row);
    for (size_t i = 0; i < 16; ++i) {
      for (size_t c = 0; c < 4; ++c) tile[i][c] = c < channels ? narrow[i][c] : 255;
    }
    if (++column == columns) {
      column = 0;
      ++row;
    }
  }
}

}  // namespace

void parallel_chunks(const Image& image, const std::function<void(size_t, size_t)>& work) {
  const size_t count = block_count(image);
  parallel_for(divide_up(count, chunk_blocks), [&](size_t chunk) {
    work(chunk * chunk_blocks, std::min(chunk_blocks, count - chunk * chunk_blocks));
  });
}

void encode_chunks(const Image& image, std::span<uint8_t> blocks, const ChunkEncoder& encode) {
  constexpr std::array readers{read_tiles<1>, read_tiles<2>, read_tiles<3>, read_tiles<4>};
  const size_t block_bytes = blocks.size() / block_count(image);
  parallel_chunks(image, [&](size_t first, size_t count) {
    std::vector<Tile<Rgba8>> tiles(count);
    readers[image.layout().channel_count() - 1](image, first, tiles);
    encode(tiles, blocks.subspan(first * block_bytes, count * block_bytes));
  });
}

}  // namespace kiln
