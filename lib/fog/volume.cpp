#include "kiln/fog/volume.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "kiln/core/parallel.hpp"
#include "kiln/core/rows.hpp"
#include "kiln/fog/field.hpp"

namespace kiln::fog {
namespace {

struct Volume {
  const NoiseSettings& noise;
  std::span<const Octave> octaves;
  Int3 size;
};

/// Calls `work(first, end)` for runs of slices, on all threads. Each is long enough to pay for a
/// field.
void for_each_band(Int3 size, const std::function<void(int, int)>& work) {
  parallel_rows(size[2], static_cast<size_t>(size[0]) * size[1] / 2, work);
}

/// Calls `use(y, z, row)` for the rows of the slices from `first` to `end`.
template <class Use>
void for_each_row(const Volume& volume, int first, int end, Use use) {
  Field field(volume.noise, volume.octaves, volume.size);
  Planes scratch(volume.size[0], 1, 1);
  for (int z = first; z < end; ++z) {
    for (int y = 0; y < volume.size[1]; ++y) {
      field.sample_row(y, z, scratch.row()[0]);
      use(y, z, scratch.row());
    }
  }
}

struct Spread {
  double mean = 0;
  double deviation = 0;
};

/// On a grid of its own, so that it is the same at every size. The grid shares no factor with any
/// lattice, and so meets all parts of a cell alike.
Spread measure_spread(Volume volume) {
  for (size_t axis = 0; axis < 3; ++axis) {
    int& side = volume.size[axis];
    const auto in_step = [&](const Octave& octave) {
      return std::gcd(side, octave.lattice.cells[axis]) > 1;
    };
    for (side = 47; std::ranges::any_of(volume.octaves, in_step);) side += 2;
  }
  double sum = 0;
  double squares = 0;
  for_each_row(volume, 0, volume.size[2], [&](int, int, Row row) {
    for (const double value : std::span(row[0], row.width)) {
      sum += value;
      squares += value * value;
    }
  });
  const double count = volume.size[0] * volume.size[1] * volume.size[2];
  constexpr double least_variance =
      1e-6;  // Or a constant would be stretched until its rounding showed.
  return {sum / count,
          std::sqrt(std::max(squares / count - sum * sum / (count * count), least_variance))};
}

/// The value that `share` of the voxels lie above, from a histogram of all of them.
double threshold(const Volume& volume, Spread spread, double share) {
  constexpr int bins = 1 << 14;
  const double width = 16 * spread.deviation / bins;
  const double start = spread.mean - width * bins / 2;
  std::vector<int64_t> counts(bins);
  std::mutex merging;
  for_each_band(volume.size, [&](int first, int end) {
    std::vector<int64_t> own(bins);
    for_each_row(volume, first, end, [&, per_bin = 1 / width](int, int, Row row) {
      for (const float value : std::span(row[0], row.width))
        ++own[std::clamp(static_cast<int>((value - start) * per_bin), 0, bins - 1)];
    });
    const std::lock_guard lock(merging);
    std::ranges::transform(counts, own, counts.begin(), std::plus());
  });
  const auto total = std::reduce(counts.begin(), counts.end());
  int64_t below = std::llround((1 - share) * static_cast<double>(total));
  // From the first bin that holds anything, or all would be as dense as can be.
  auto edge = std::ranges::find_if(counts, [](int64_t count) { return count > 0; });
  for (; edge != counts.end() && below > *edge / 2; ++edge) below -= *edge;
  return start + width * static_cast<double>(edge - counts.begin());
}

}  // namespace

Texture bake_volume(const NoiseSettings& noise, const Shaping& shaping, Int3 size, Sample sample) {
  const std::vector<Octave> octaves = plan_octaves(noise, size);
  const Volume volume{noise, octaves, size};
  const Spread spread = measure_spread(volume);
  double middle = spread.mean;
  if (shaping.coverage)
    middle = threshold(volume, spread, shaping.invert ? 1 - *shaping.coverage : *shaping.coverage);
  const double scale = (shaping.invert ? -1 : 1) * shaping.contrast / (6 * spread.deviation);

  Texture texture;
  texture.shape = Shape::volume;
  Texture::Level& slices = texture.levels.emplace_back(size[2]);
  for_each_band(size, [&](int first, int end) {
    for_each_row(volume, first, end, [&](int y, int z, Row row) {
      if (y == 0) slices[z] = Image(size[0], size[1], {Channels::gray, sample, Content::data});
      shape_row(row, static_cast<float>(scale), static_cast<float>(0.5 - middle * scale),
                shaping.strength);
      store_row(row, slices[z], y);
    });
  });
  return texture;
}

}  // namespace kiln::fog
