// Texels across lanes: each lane holds those of another block, so that kernels read as scalar code.
// Include it after <hwy/foreach_target.h>.
#if defined(KILN_BLOCKS_POINTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_BLOCKS_POINTS_INL
#undef KILN_BLOCKS_POINTS_INL
#else
#define KILN_BLOCKS_POINTS_INL
#endif

#include <limits>
#include <vector>

#include "kiln/blocks/lines.hpp"
#include "kiln/core/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {

using Mask = hn::Mask<FloatTag>;
inline constexpr int lane_count = hn::MaxLanes(floats);
template <class T>
using PerLane = std::array<T, lane_count>;

HWY_INLINE Floats clamp(Floats value, Floats most) {
  return hn::Min(hn::Max(value, splat(0)), most);
}

/// For magnitudes under 2^22. Highway's scalar Round differs from the others just below 0.5.
HWY_INLINE Floats round_even(Floats value) { return value + splat(0x1.8p23F) - splat(0x1.8p23F); }

HWY_INLINE void replace(Mask where, Floats with, Floats& value) {
  value = hn::IfThenElse(where, with, value);
}

/// For whole numbers about as large as a texel's. Fusing changes nothing if the product is exact.
template <class Texel>
HWY_INLINE Floats exact_mul_add(Floats a, Floats b, Floats c) {
  return sizeof(Texel) == sizeof(Rgba8) ? hn::MulAdd(a, b, c) : a * b + c;
}

template <int channels>
struct Points {
  int count = 0;
  Tile<std::array<Floats, channels>> at;
  Floats reach_low;
  Floats reach_high;
};

template <int channels>
struct LaneFits {
  Floats error;
  std::array<std::array<Floats, channels>, 2> ends;
  Tile<Floats> levels;
};

/// A job's number for each lane. Spare lanes repeat one.
using Batch = PerLane<uint32_t>;

/// Jobs share a batch only if they have equally many texels, so kernels need no masks.
template <class Texel>
std::vector<Batch> batches_of(std::span<const LineJob<Texel>> jobs) {
  const auto is_whole = [](const LineJob<Texel>& job) { return job.texels.size() == 16; };
  if (std::ranges::all_of(jobs, is_whole)) {
    std::vector<Batch> batches(divide_up<size_t>(jobs.size(), lane_count));
    for (size_t slot = 0; slot < batches.size() * lane_count; ++slot) {
      batches[slot / lane_count][slot % lane_count] = std::min(slot, jobs.size() - 1);
    }
    return batches;
  }
  std::array<uint32_t, 17> counts{};
  for (const LineJob<Texel>& job : jobs) ++counts[job.texels.size()];
  std::array<uint32_t, 17> next{};
  uint32_t slots = 0;
  for (size_t size = 0; size < counts.size(); ++size) {
    next[size] = slots;
    slots += round_up<uint32_t>(counts[size], lane_count);
  }
  std::vector<Batch> batches(slots / lane_count);
  for (uint32_t job = 0; job < jobs.size(); ++job) {
    const uint32_t slot = next[jobs[job].texels.size()]++;
    batches[slot / lane_count][slot % lane_count] = job;
  }
  for (uint32_t slot : next) {
    for (; slot % lane_count != 0; ++slot) {
      batches[slot / lane_count][slot % lane_count] = batches[slot / lane_count][0];
    }
  }
  return batches;
}

template <class Texel, int channels>
HWY_NOINLINE void load_points(std::span<const LineJob<Texel>> jobs, const Batch& batch,
                              const Picked& picked, Points<channels>& points) {
  constexpr int words = sizeof(Texel) / 4;
  constexpr int bits = 8 * words;
  const auto count = static_cast<int>(jobs[batch[0]].texels.size());
  std::array<Tile<PerLane<int32_t>>, words> packed;
  std::array<PerLane<float>, 2> reach;
  for (int lane = 0; lane < lane_count; ++lane) {
    const LineJob<Texel> job = jobs[batch[lane]];
    reach[0][lane] = job.reach.low;
    reach[1][lane] = job.reach.high;
    const auto copy = [&](int from, int to) {
      for (int word = 0; word < words; ++word) {
        std::memcpy(&packed[word][to][lane], &(*job.tile)[from][2 * word], 4);
      }
    };
    if (count == 16) {
      for (int i = 0; i < 16; ++i) copy(i, i);
    } else {
      for (int i = 0; i < count; ++i) copy(job.texels[i], i);
    }
  }
  points.count = count;
  points.reach_low = load(reach[0].data());
  points.reach_high = load(reach[1].data());
  for (int c = 0; c < channels; ++c) {
    const unsigned offset = picked[c] * bits;
    const Ints shift = hn::Set(ints, offset % 32);
    for (int i = 0; i < count; ++i) {
      const Ints word = hn::LoadU(ints, packed[offset / 32][i].data());
      const Ints value = (word >> shift) & hn::Set(ints, (1 << bits) - 1);
      points.at[i][c] = hn::ConvertTo(floats, value);
    }
  }
}

template <int channels>
HWY_NOINLINE void store_fits(const LaneFits<channels>& from, const Batch& batch,
                             std::span<LineFit> fits) {
  // Each lane's words are the bytes of a LineFit.
  std::array<Ints, sizeof(LineFit) / 4> words{hn::BitCast(ints, from.error)};
  static_assert(offsetof(LineFit, ends) == 4 && offsetof(LineFit, levels) == 20);
  for (int end = 0; end < 2; ++end) {
    for (int c = 0; c < channels; ++c) {
      words[1 + 2 * end + c / 2] |=
          hn::ShiftLeftSame(hn::NearestInt(from.ends[end][c]), 16 * (c % 2));
    }
  }
  for (int i = 0; i < 16; ++i) {
    words[5 + i / 4] |= hn::ShiftLeftSame(hn::NearestInt(from.levels[i]), 8 * (i % 4));
  }
  std::array<PerLane<int32_t>, words.size()> stored;
  for (size_t i = 0; i < words.size(); ++i) hn::StoreU(words[i], ints, stored[i].data());
  for (int lane = 0; lane < lane_count; ++lane) {
    auto* to = reinterpret_cast<uint8_t*>(&fits[batch[lane]]);
    for (size_t i = 0; i < words.size(); ++i) std::memcpy(to + 4 * i, &stored[i][lane], 4);
  }
}

template <int channels>
HWY_INLINE Floats dot(const std::array<Floats, channels>& a,
                      const std::array<Floats, channels>& b) {
  Floats total = a[0] * b[0];
  for (int c = 1; c < channels; ++c) total += a[c] * b[c];
  return total;
}

template <int channels>
using Matrix = std::array<std::array<Floats, channels>, channels>;

/// Summed over the points and not divided by their count. Also gives their `total`.
template <class Texel, int channels>
HWY_INLINE Matrix<channels> covariance_of(const Points<channels>& points,
                                          std::array<Floats, size_t{channels}>& total) {
  // Measuring from the first point keeps the sums small, and so precise.
  std::array<Floats, channels> sum{};
  Matrix<channels> matrix{};
  for (int i = 1; i < points.count; ++i) {
    std::array<Floats, channels> offset;
    for (int c = 0; c < channels; ++c) {
      offset[c] = points.at[i][c] - points.at[0][c];
      sum[c] += offset[c];
      for (int k = 0; k <= c; ++k) {
        matrix[c][k] = exact_mul_add<Texel>(offset[c], offset[k], matrix[c][k]);
      }
    }
  }
  for (int c = 0; c < channels; ++c) {
    total[c] = sum[c] + points.at[0][c] * splat(points.count);
    const Floats mean = sum[c] * splat(1.0F / points.count);
    for (int k = 0; k <= c; ++k) matrix[k][c] = matrix[c][k] = matrix[c][k] - mean * sum[k];
  }
  return matrix;
}

/// By power iteration, with a length near 1 or more. Its last channel is not negative.
template <int channels>
HWY_INLINE std::array<Floats, channels> main_axis(const Matrix<channels>& covariance) {
  if constexpr (channels == 1) return {splat(1)};
  // A fixed start such as gray would be at right angles to an edge from red to green.
  std::array<Floats, channels> axis = covariance[0];
  Floats widest = covariance[0][0];
  for (int c = 1; c < channels; ++c) {
    for (int k = 0; k < channels; ++k)
      replace(covariance[c][c] > widest, covariance[c][k], axis[k]);
    widest = hn::Max(widest, covariance[c][c]);
  }
  const Floats scale = splat(1) / hn::Max(widest, splat(1e-3F));
  for (int round = 0; round < 2; ++round) {
    const std::array<Floats, channels> from = axis;
    for (int c = 0; c < channels; ++c) axis[c] = dot<channels>(covariance[c], from) * scale;
  }
  const Floats signed_scale = hn::IfThenElse(axis.back() < splat(0), hn::Neg(scale), scale);
  for (Floats& part : axis) part *= signed_scale;
  return axis;
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
