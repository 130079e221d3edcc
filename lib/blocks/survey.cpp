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

/// From the lower half of a covariance, leaving out channel `skipped`. With its trace t and the sum
/// f of its squared entries, the largest eigenvalue is (t + sqrt(2 f - t²)) / 2 for points in a
/// plane, and a little less than the truth for others.
template <int channels>
HWY_INLINE LaneScatter scatter_of(const Matrix<channels>& covariance, int skipped = -1) {
  Floats trace = splat(-0.0F);
  Floats diagonal = trace;
  Floats others = trace;
  for (int c = 0; c < channels; ++c) {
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
      const LaneScatter scatter = scatter_of<4>(covariance, c);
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

/// The sums of any set of a block's texels and of their products, in four look-ups.
template <int channels>
class MomentTable {
 public:
  using Moments = std::array<Floats, channels + channels*(channels + 1) / 2>;

  HWY_INLINE void fill(const Points<channels>& points) {
    for (int y = 0; y < 4; ++y) {
      auto& row = rows_[y];
      row[0] = {};
      for (int x = 0; x < 4; ++x) {
        Moments texel;
        for (int c = 0, next = channels; c < channels; ++c) {
          texel[c] = points.at[4 * y + x][c] - points.at[5][c];
          for (int k = 0; k <= c; ++k) texel[next++] = texel[c] * texel[k];
        }
        for (int before = 0; before < 1 << x; ++before) {
          for (size_t k = 0; k < texel.size(); ++k) {
            row[before | 1 << x][k] = row[before][k] + texel[k];
          }
        }
      }
    }
  }

  HWY_INLINE Moments of(unsigned mask) const {
    Moments sum;
    for (size_t k = 0; k < sum.size(); ++k) {
      sum[k] = (rows_[0][mask & 15][k] + rows_[1][mask >> 4 & 15][k]) +
               (rows_[2][mask >> 8 & 15][k] + rows_[3][mask >> 12][k]);
    }
    return sum;
  }

  static HWY_INLINE LaneScatter scatter(const Moments& sums, size_t count) {
    Matrix<channels> covariance;
    for (int c = 0, next = channels; c < channels; ++c) {
      const Floats mean = sums[c] * splat(1.0F / count);
      for (int k = 0; k <= c; ++k) covariance[c][k] = sums[next++] - mean * sums[k];
    }
    return scatter_of<channels>(covariance);
  }

 private:
  std::array<std::array<Moments, 16>, 4> rows_;
};

template <int channels>
HWY_NOINLINE void scatter_by_shape(const Points<channels>& points, std::span<const Shape> shapes,
                                   std::array<LaneScatter, 64>& scatters) {
  MomentTable<channels> table;
  table.fill(points);
  const auto all = table.of(0xFFFF);
  for (size_t index = 0; index < shapes.size(); ++index) {
    const Shape& shape = shapes[index];
    auto rest = all;
    LaneScatter sum{};
    for (int subset = 1; subset < shape.subset_count; ++subset) {
      const auto moments = table.of(shape.masks[subset]);
      for (size_t k = 0; k < rest.size(); ++k) rest[k] -= moments[k];
      const LaneScatter one = table.scatter(moments, shape.texels(subset).size());
      sum = {sum.across + one.across, sum.along + one.along};
    }
    const LaneScatter first = table.scatter(rest, shape.texels(0).size());
    scatters[index] = {sum.across + first.across, sum.along + first.along};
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

template <int channels, class Texel>
void rank(const RankingRequest& request, std::span<const LineJob<Texel>> jobs,
          std::span<std::array<Ranking, 2>> rankings) {
  Points<channels> points;
  std::array<LaneScatter, 64> scatters;
  for (const Batch& batch : batches_of(jobs)) {
    load_points(jobs, batch, in_order, points);
    scatter_by_shape(points, request.shapes, scatters);
    keep_best(request, scatters, batch, rankings);
  }
}

void rank_bytes(const RankingRequest& request, std::span<const LineJob<Rgba8>> jobs,
                std::span<std::array<Ranking, 2>> rankings) {
  (request.channels == 3 ? rank<3, Rgba8> : rank<4, Rgba8>)(request, jobs, rankings);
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
