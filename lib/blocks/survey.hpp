#pragma once

#include <bit>

#include "kiln/blocks/shapes.hpp"

// Estimates of what lines would lose, from the texels' moments alone. They cost far less than fits,
// and tell an encoder which are worth trying. All are sums of squares over a block.
namespace kiln {

/// How texels lie about their best line.
struct Scatter {
  float across = 0;
  float along = 0;

  /// `coarseness` is the share of `along` that rounding to the line's levels loses.
  float error(float coarseness) const { return across + coarseness * along; }
};

struct Survey {
  Scatter whole;
  std::array<Scatter, 4> without;  ///< If one channel is left to a second plane.
  std::array<float, 4> variance;   ///< Of each channel.
};

/// The jobs have 16 texels.
void survey_tiles(std::span<const LineJob<Rgba8>> jobs, std::span<Survey> surveys);

/// A shape's number, in the low bits of its estimated error. So the two sort as one number.
struct RankedShape {
  float error = 0;

  int shape() const { return std::bit_cast<int32_t>(error) & 63; }
};

inline constexpr int max_ranked_shapes = 8;
/// Best first.
using Ranking = std::array<RankedShape, max_ranked_shapes>;

/// One pass over the shapes ranks them for two modes.
struct RankingRequest {
  std::span<const BlockShape> shapes;  ///< Up to 64, all with 2 subsets or all with 3.
  int channels = 3;                    ///< The first 3 or all 4.
  int keep = 1;                        ///< How many entries of each ranking to fill.
  std::array<float, 2> coarseness{};
  std::array<int, 2> shape_counts{64, 64};  ///< A mode may have only the first shapes.
};

/// The jobs have 16 texels.
void rank_shapes(const RankingRequest& request, std::span<const LineJob<Rgba8>> jobs,
                 std::span<std::array<Ranking, 2>> rankings);
/// Of 3 channels.
void rank_shapes(const RankingRequest& request, std::span<const LineJob<Rgba16>> jobs,
                 std::span<std::array<Ranking, 2>> rankings);

}  // namespace kiln
