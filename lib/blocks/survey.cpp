#include "kiln/blocks/survey.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kiln/blocks/survey.cpp"
#include <hwy/foreach_target.h>

#include "kiln/blocks/points-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {

struct LaneScatter {
  Floats across;
  Floats along;
};

/// Leaves out channel `skipped`. With its trace t and the sum
/// f of its squared entries, the largest eigenvalue is (t + sqrt(2 f - t²)) / 2 for points in a
/// plane, and a little less than the truth for others.
HWY_INLINE LaneScatter scatter_of(const Matrix<4>& covariance, int skipped) {
  Floats trace = splat(-0.0F);
  Floats diagonal = trace;
  Floats others = trace;
  for (int c = 0; c < 4; ++c) {
    if (c == skipped) continue;
    trace += covariance[c][c];
    diagonal += covariance[c][c] * covariance[c][c];
    for (int k = 0; k < c; ++k) {
      if (k != skipped) others += covariance[c][k] * covariance[c][k];
    }
  }
  const Floats half = trace * splat(0.5F);
  const Floats root = hn::Sqrt(hn::Max(diagonal * splat(0.5F) + others - half * half, splat(0)));
  return {half - root, half + root};
}

HWY_INLINE PerLane<float> lanes_of(Floats values) {
  PerLane<float> each;
  store(values, each.data());
  return each;
}

void survey_tiles(std::span<const LineJob<Rgba8>> jobs, std::span<Survey> surveys) {
  Points<4> points;
  for (const Batch& batch : batches_of(jobs)) {
    load_points(jobs, batch, in_order, points);
    std::array<Floats, 4> total;
    const Matrix<4> covariance = covariance_of<Rgba8>(points, total);
    for (int c = -1; c < 4; ++c) {
      const LaneScatter scatter = scatter_of(covariance, c);
      const PerLane<float> across = lanes_of(scatter.across);
      const PerLane<float> along = lanes_of(scatter.along);
      for (int lane = 0; lane < lane_count; ++lane) {
        Survey& survey = surveys[batch[lane]];
        (c < 0 ? survey.whole : survey.without[c]) = Scatter{across[lane], along[lane]};
      }
    }
    for (int c = 0; c < 4; ++c) {
      const PerLane<float> variance = lanes_of(covariance[c][c]);
      for (int lane = 0; lane < lane_count; ++lane)
        surveys[batch[lane]].variance[c] = variance[lane];
    }
  }
}

/// Sums over points of a plane, of x, y, (x² - y²) / 2 and x y. The sum of x² + y² is not needed,
/// since over a shape's subsets it is always the block's.
using Moments = std::array<Floats, 4>;

/// Gives the moments of any set of a block's texels in four look-ups.
class MomentTable {
 public:
  HWY_INLINE explicit MomentTable(const Points<2>& points) {
    for (int row = 0; row < 4; ++row) {
      rows_[row][0] = {};
      for (int column = 0; column < 4; ++column) {
        const auto& [x, y] = points.at[4 * row + column];
        const Moments texel{x, y, (x * x - y * y) * splat(0.5F), x * y};
        for (int before = 0; before < 1 << column; ++before) {
          for (int k = 0; k < 4; ++k) {
            rows_[row][before | 1 << column][k] = rows_[row][before][k] + texel[k];
          }
        }
      }
    }
  }

  HWY_INLINE Moments of(unsigned mask) const {
    Moments sum;
    for (int k = 0; k < 4; ++k) {
      sum[k] = (rows_[0][mask & 15][k] + rows_[1][mask >> 4 & 15][k]) +
               (rows_[2][mask >> 8 & 15][k] + rows_[3][mask >> 12][k]);
    }
    return sum;
  }

 private:
  std::array<std::array<Moments, 16>, 4> rows_;
};

/// The eigenvalues of a 2 x 2 covariance are `mean` plus and minus `root`. These are their sums
/// over a shape's subsets.
struct Eigenvalues {
  Floats mean;
  Floats root;

  HWY_INLINE void add_subset(const Moments& moments, size_t count) {
    static constexpr auto inverses = [] {
      std::array<float, 17> all{};
      for (int i = 1; i <= 16; ++i) all[i] = 0.5F / i;
      return all;
    }();
    const Floats half_x = moments[0] * splat(inverses[count]);
    const Floats xx = half_x * moments[0];
    const Floats yy = moments[1] * splat(inverses[count]) * moments[1];
    const Floats lean = moments[2] - xx + yy;
    const Floats xy = moments[3] - (half_x + half_x) * moments[1];
    mean -= xx + yy;
    root += hn::Sqrt(lean * lean + xy * xy);
  }
};

/// `rest` is the scatter outside the points' plane.
template <int subsets>
HWY_NOINLINE void scatter_by_shape(const Points<2>& points, Floats rest,
                                   std::span<const BlockShape> shapes,
                                   std::array<LaneScatter, 64>& scatters) {
  const MomentTable table(points);
  const Moments all = table.of(0xFFFF);
  Floats squares = splat(0);
  for (const auto& point : points.at) squares += dot<2>(point, point);
  for (size_t index = 0; index < shapes.size(); ++index) {
    const BlockShape& shape = shapes[index];
    Moments first = all;
    Eigenvalues sum{squares * splat(0.5F), splat(0)};
    for (int subset = 1; subset < subsets; ++subset) {
      const Moments moments = table.of(shape.masks[subset]);
      for (int k = 0; k < 4; ++k) first[k] -= moments[k];
      sum.add_subset(moments, shape.texels(subset).size());
    }
    sum.add_subset(first, shape.texels(0).size());
    scatters[index] = {sum.mean - sum.root + rest, sum.mean + sum.root};
  }
}

HWY_NOINLINE void keep_best(const RankingRequest& request,
                            const std::array<LaneScatter, 64>& scatters, const Batch& batch,
                            std::span<std::array<Ranking, 2>> rankings) {
  for (int mode = 0; mode < 2; ++mode) {
    const int count = std::min<int>(request.shape_counts[mode], request.shapes.size());
    // Positive floats sort as their bits do.
    std::array<Ints, 64> keys;
    for (int shape = 0; shape < count; ++shape) {
      const auto& [across, along] = scatters[shape];
      const Floats error = hn::Max(across + along * splat(request.coarseness[mode]), splat(1e-3F));
      keys[shape] = (hn::BitCast(ints, error) & hn::Set(ints, ~63)) | hn::Set(ints, shape);
    }
    for (int place = 0; place < std::min(request.keep, count); ++place) {
      Ints best = keys[place];
      for (int other = place + 1; other < count; ++other) {
        const Ints key = keys[other];
        keys[other] = hn::Max(key, best);
        best = hn::Min(key, best);
      }
      const PerLane<float> errors = lanes_of(hn::BitCast(floats, best));
      for (int lane = 0; lane < lane_count; ++lane) {
        rankings[batch[lane]][mode][place] = {errors[lane]};
      }
    }
  }
}

/// Projects the points on their two main axes, which ranks shapes within 0.02 dB as well as all
/// axes would. Returns the scatter that this leaves out.
template <class Texel, int channels>
HWY_NOINLINE Floats flatten(const Points<channels>& points, Points<2>& flat) {
  std::array<Floats, channels> total;
  Matrix<channels> covariance = covariance_of<Texel>(points, total);
  for (int dimension = 0; dimension < 2; ++dimension) {
    std::array<Floats, channels> axis = main_axis<channels>(covariance);
    const Floats scale = splat(1) / hn::Sqrt(hn::Max(dot<channels>(axis, axis), splat(1e-6F)));
    for (Floats& part : axis) part *= scale;
    const Floats middle = dot<channels>(total, axis) * splat(1 / 16.0F);
    for (int i = 0; i < 16; ++i) flat.at[i][dimension] = dot<channels>(points.at[i], axis) - middle;
    Floats along = splat(0);
    for (int c = 0; c < channels; ++c) along += axis[c] * dot<channels>(covariance[c], axis);
    for (int c = 0; c < channels; ++c) {
      for (int k = 0; k < channels; ++k) covariance[c][k] -= along * (axis[c] * axis[k]);
    }
  }
  Floats rest = splat(0);
  for (int c = 0; c < channels; ++c) rest += covariance[c][c];
  return rest;
}

template <int channels, class Texel>
void rank(const RankingRequest& request, std::span<const LineJob<Texel>> jobs,
          std::span<std::array<Ranking, 2>> rankings) {
  Points<channels> points;
  const int subsets = request.shapes[0].subset_count;
  Points<2> flat;
  std::array<LaneScatter, 64> scatters;
  for (const Batch& batch : batches_of(jobs)) {
    load_points(jobs, batch, in_order, points);
    // Each further line has a place and a slope with which to follow some of the rest.
    const float share = 1 - (subsets - 1) / 7.0F;
    const Floats rest = flatten<Texel>(points, flat) * splat(share);
    (subsets == 2 ? scatter_by_shape<2> : scatter_by_shape<3>)(flat, rest, request.shapes,
                                                               scatters);
    keep_best(request, scatters, batch, rankings);
  }
}

void rank_bytes(const RankingRequest& request, std::span<const LineJob<Rgba8>> jobs,
                std::span<std::array<Ranking, 2>> rankings) {
  if (request.channels == 3) return rank<3>(request, jobs, rankings);
  rank<4>(request, jobs, rankings);
}

void rank_words(const RankingRequest& request, std::span<const LineJob<Rgba16>> jobs,
                std::span<std::array<Ranking, 2>> rankings) {
  rank<3>(request, jobs, rankings);
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HWY_EXPORT(survey_tiles);
HWY_EXPORT(rank_bytes);
HWY_EXPORT(rank_words);

void survey_tiles(std::span<const LineJob<Rgba8>> jobs, std::span<Survey> surveys) {
  HWY_DYNAMIC_DISPATCH(survey_tiles)(jobs, surveys);
}

void rank_shapes(const RankingRequest& request, std::span<const LineJob<Rgba8>> jobs,
                 std::span<std::array<Ranking, 2>> rankings) {
  HWY_DYNAMIC_DISPATCH(rank_bytes)(request, jobs, rankings);
}

void rank_shapes(const RankingRequest& request, std::span<const LineJob<Rgba16>> jobs,
                 std::span<std::array<Ranking, 2>> rankings) {
  HWY_DYNAMIC_DISPATCH(rank_words)(request, jobs, rankings);
}

}  // namespace kiln
#endif
