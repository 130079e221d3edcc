#pragma once

#include "kiln/blocks/lines.hpp"

namespace kiln {

/// Enough blocks to fill the lanes even with jobs that few of them need, and few enough for a
/// cache.
inline constexpr size_t chunk_blocks = 1024;

/// Calls `work(first, count)` for runs of blocks in reading order, on all threads.
void parallel_chunks(const Image& image, const std::function<void(size_t, size_t)>& work);

using ChunkEncoder = std::function<void(std::span<const Tile<Rgba8>>, std::span<uint8_t>)>;

/// Calls `encode(tiles, their blocks)` for each run of an 8-bit image's blocks, on all threads.
/// Channels that the image lacks are 255.
void encode_chunks(const Image& image, std::span<uint8_t> blocks, const ChunkEncoder& encode);

inline bool is_solid(const Tile<Rgba8>& tile) {
  return std::memcmp(tile.data(), &tile[1], 15 * sizeof(Rgba8)) == 0;
}

inline bool is_opaque(const Tile<Rgba8>& tile) {
  uint32_t all = ~0U;
  for (const Rgba8& texel : tile) all &= std::bit_cast<uint32_t>(texel);
  return all >> 24 == 255;
}

}  // namespace kiln
