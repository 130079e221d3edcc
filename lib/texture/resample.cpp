#include "kiln/texture/resample.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/core/parallel.hpp"
#include "kiln/texture/resample_kernels.hpp"

namespace kiln {
namespace {

/// The share of a source texel that lies left of `x`, which counts texels from its centre.
double share_left_of(double x, Filter filter) {
  if (filter == Filter::box) return std::clamp(x + 0.5, 0.0, 1.0);
  const double outside = std::max(0.0, 1 - std::abs(x));
  return x < 0 ? outside * outside / 2 : 1 - outside * outside / 2;
}

Taps make_taps(int from, int to, Filter filter) {
  if (from <= to) filter = Filter::box;  // An axis that keeps its size is copied.
  const double ratio = static_cast<double>(from) / to;
  const double reach = filter == Filter::box ? 0 : 0.5;
  Taps taps;
  taps.halves = from == 2 * to;
  for (int i = 0; i < to; ++i) {
    taps.first.push_back(static_cast<int>(std::floor(i * ratio - reach)));
    const int end = static_cast<int>(std::ceil((i + 1) * ratio + reach));
    taps.count = std::max(taps.count, end - taps.first.back());
  }
  for (int i = 0; i < to; ++i) {
    for (int k = 0; k < taps.count; ++k) {
      const double left = i * ratio - (taps.first[i] + k + 0.5);
      const double share = share_left_of(left + ratio, filter) - share_left_of(left, filter);
      taps.weights.push_back(static_cast<float>(share / ratio));
    }
  }
  return taps;
}

/// Loads source rows and filters them across.
class RowShrinker {
 public:
  RowShrinker(const RowSource& source, const Taps& taps, Sampling sampling)
      : source_(source),
        taps_(taps),
        sampling_(sampling),
        wide_(source.width + 4 * margin, 1, 4),
        narrow_(static_cast<int>(taps.first.size()), 1, source.channels) {}

  ConstRow operator()(int y) {
    const int width = source_.width;
    const Row wide{wide_.row().data + margin, wide_.row().stride, width, 4};
    source_.load(address(y, source_.height, sampling_.wrap_down()), wide);
    for (int channel = 0; channel < source_.channels; ++channel) {
      float* values = wide[channel];
      for (const int x : {-1, width, width + 1})
        values[x] = values[address(x, width, sampling_.wrap)];
      apply_taps(values, taps_, narrow_.row()[channel]);
    }
    return narrow_.row();
  }

 private:
  /// Room for the texels beyond the edges, and for vectors that overshoot.
  static constexpr int margin = Planes::padding;

  const RowSource& source_;
  const Taps& taps_;
  Sampling sampling_;
  Planes wide_;
  Planes narrow_;
};

}  // namespace

RowSource rows_of(const Planes& planes) {
  return {planes.width(), planes.height(), planes.channels(), [&planes](int y, Row row) {
            for (int c = 0; c < planes.channels(); ++c) {
              std::copy_n(planes.row(y)[c], planes.width(), row[c]);
            }
          }};
}

Planes resample(const RowSource& source, int width, int height, Sampling sampling) {
  const Taps across = make_taps(source.width, width, sampling.filter);
  const Taps down = make_taps(source.height, height, sampling.filter);
  Planes result(width, height, source.channels);
  const size_t row_cost = static_cast<size_t>(source.width) * source.height / height;
  parallel_rows(height, row_cost, [&](int first, int end) {
    RowShrinker shrink_row(source, across, sampling);
    // Each source row is loaded once, and added to the few rows that it touches.
    int open = first;
    for (int y = down.first[first]; y < down.first[end - 1] + down.count; ++y) {
      const ConstRow row = shrink_row(y);
      while (down.first[open] + down.count <= y) ++open;
      for (int target = open; target < end && down.first[target] <= y; ++target) {
        add_scaled(row, down.of(target)[y - down.first[target]], result.row(target));
      }
    }
  });
  return result;
}

RowSource resampled(const RowSource& source, int width, int height, Sampling sampling) {
  const auto load = [source, sampling, across = make_taps(source.width, width, sampling.filter),
                     down = make_taps(source.height, height, sampling.filter)](int y, Row row) {
    RowShrinker shrink_row(source, across, sampling);
    for (int c = 0; c < source.channels; ++c) std::fill_n(row[c], row.width, 0.0F);
    for (int k = 0; k < down.count; ++k)
      add_scaled(shrink_row(down.first[y] + k), down.of(y)[k], row);
  };
  return {width, height, source.channels, load};
}

std::vector<Planes> shrink_depth(std::span<const Planes> slices, int depth, Sampling sampling) {
  const auto from = static_cast<int>(slices.size());
  const Taps taps = make_taps(from, depth, sampling.filter);
  std::vector<Planes> result(depth);
  parallel_for(depth, [&](size_t z) {
    result[z] = Planes(slices[0].width(), slices[0].height(), slices[0].channels());
    for (int k = 0; k < taps.count; ++k) {
      const Planes& slice = slices[address(taps.first[z] + k, from, sampling.wrap)];
      for (int y = 0; y < slice.height(); ++y) {
        add_scaled(slice.row(y), taps.of(z)[k], result[z].row(y));
      }
    }
  });
  return result;
}

}  // namespace kiln
