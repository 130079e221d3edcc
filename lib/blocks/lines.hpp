#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "kiln/blocks/tiles.hpp"

// BC1 to BC7 and UASTC all store two endpoints and, for each texel, a level between them. An
// encoder lists the lines that it wants to try as jobs, and line_fit-inl.hpp fits them in bulk.
namespace kiln {

using Rgba8 = std::array<uint8_t, 4>;
using Rgba16 = std::array<uint16_t, 4>;

inline constexpr Tile<uint8_t> all_texels{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

/// How far a line's last channel has to extend: from `low` or less to `high` or more. Endpoints
/// that are too coarse to hold these values may fall short.
struct Reach {
  uint16_t low = 0xFFFF;
  uint16_t high = 0;
};

template <class Texel>
struct LineJob {
  const Tile<Texel>* tile = nullptr;
  std::span<const uint8_t> texels = all_texels;  ///< Those to fit: 1 to 16, in reading order.
  Reach reach;
};

struct LineFit {
  float error = 0;               ///< Squared, over the job's texels and the line's channels.
  std::array<Rgba16, 2> ends{};  ///< As they decode, in the line's order of channels.
  Tile<uint8_t> levels{};        ///< Of the job's texels, then any. 0 is at the first end.
};

/// In reading order. Texels that are not the job's get `other`.
template <class Texel>
Tile<uint8_t> levels_in_tile(const LineJob<Texel>& job, const LineFit& fit, uint8_t other) {
  Tile<uint8_t> levels;
  levels.fill(other);
  for (size_t i = 0; i < job.texels.size(); ++i) levels[job.texels[i]] = fit.levels[i];
  return levels;
}

/// Levels of up to 4 bits side by side, the first lowest.
inline uint64_t squeeze(const Tile<uint8_t>& levels, int bits) {
  auto halves = std::bit_cast<std::array<uint64_t, 2>>(levels);
  for (uint64_t& word : halves) {
    word = (word & 0x00FF00FF00FF00FF) | (word & 0xFF00FF00FF00FF00) >> (8 - bits);
    word = (word & 0x0000FFFF0000FFFF) | (word & 0xFFFF0000FFFF0000) >> (16 - 2 * bits);
    word = (word & 0x00000000FFFFFFFF) | (word & 0xFFFFFFFF00000000) >> (32 - 4 * bits);
  }
  return halves[0] | halves[1] << 8 * bits;
}

/// Which of a tile's channels a line's first, second and further ones are.
using Picked = std::array<uint8_t, 4>;
inline constexpr Picked in_order{0, 1, 2, 3};

/// BC7's p-bit is the lowest bit of all channels of an endpoint.
enum class PBits { none, shared, each, ones };

using PBitPair = std::array<float, 2>;

/// The p-bits that a line's two ends may have.
inline std::span<const PBitPair> p_bit_pairs(PBits kind) {
  static constexpr std::array<PBitPair, 4> pairs{{{0, 0}, {1, 1}, {0, 1}, {1, 0}}};
  if (kind == PBits::ones) return std::span(pairs).subspan(1, 1);
  return std::span(pairs).first(kind == PBits::none ? 1 : kind == PBits::shared ? 2 : 4);
}

/// A first guess: the levels are spread over the texels' range, widened at each end by so many.
struct LineStart {
  float low = 0;
  float high = 0;
};

/// Roughly in the order of what each adds to those before it, on textures and photographs.
// clang-format off
inline constexpr std::array<LineStart, 32> line_starts{{
  {-0.2F, -0.2F}, {-0.2F, 0.75F}, {0.25F, -0.4F}, {-0.4F, 0}, {0.75F, 0.75F}, {1, -0.2F},
  {0, -0.2F}, {0, 0.25F}, {0.75F, 0.25F}, {-0.2F, -0.7F}, {-0.2F, 3}, {-0.4F, 0.25F},
  {0, 1}, {2, -0.2F}, {-0.2F, 2}, {2, 2}, {-0.4F, -0.4F}, {3, 0.25F},
  {1, 3}, {2, 3}, {3, 2}, {0.25F, 0.75F}, {0.25F, 0}, {0.75F, 2},
  {1.5F, 0.25F}, {-0.4F, 1}, {0.5F, -0.7F}, {-0.7F, -0.2F}, {0.25F, 2}, {2, 1.5F},
  {1, 0}, {3, 1},
}};
// clang-format on

/// Least squares ends in a local minimum. More of each of these finds a lower one.
struct LineEffort {
  int starts = 1;  ///< How many of `line_starts` to try.
  int refits = 0;  ///< Times that the best line is solved again, for the levels that it gives.
  int nudges = 0;  ///< Passes that move each channel's endpoints by one step.
  /// Decodes the levels on both sides of a texel, where otherwise the nearer along the line wins.
  bool compares_levels = false;
  /// Decodes each start, where otherwise least squares alone picks one. It pays in smooth blocks,
  /// whose error is mostly the decoder's rounding.
  bool decodes_starts = false;
};

}  // namespace kiln
