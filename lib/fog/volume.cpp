#include "kiln/fog/volume.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kiln/core/parallel.hpp"
#include "kiln/core/rows.hpp"
#include "kiln/fog/field.hpp"

namespace kiln::fog {
namespace {

/// Calls `use(y, z, row)` for every row of the noise, on all threads.
void for_each_row(const NoiseSettings& noise, std::span<const Octave> octaves, Int3 size,
                  const std::function<void(int, int, Row)>& use) {
  // A band spans several slices, to pay for setting up its field.
  parallel_rows(size[2], static_cast<size_t>(size[0]) * size[1] / 2, [&](int first, int end) {
    Field field(noise, octaves, size);
    Planes scratch(size[0], 1, 1);
    for (int z = first; z < end; ++z) {
      for (int y = 0; y < size[1]; ++y) {
        field.sample_row(y, z, scratch.row()[0]);
        use(y, z, scratch.row());
      }
    }
  });
}

/// The voxels of a small volume, and for a large one those of the same noise on a coarser grid. Its
/// sizes are odd, so that it does not fall into step with the lattices.
std::vector<float> probe(const NoiseSettings& noise, std::span<const Octave> octaves, Int3 size) {
  constexpr int64_t most_samples = 1 << 18;
  while (int64_t{size[0]} * size[1] * size[2] > most_samples) {
    int& longest = *std::ranges::max_element(size);
    longest = (longest * 3 / 4) | 1;
  }
  std::vector<float> samples(static_cast<size_t>(size[0]) * size[1] * size[2]);
  for_each_row(noise, octaves, size, [&](int y, int z, Row row) {
    std::copy_n(row[0], row.width, &samples[(static_cast<size_t>(z) * size[1] + y) * size[0]]);
  });
  return samples;
}

/// The value that `share` of the samples lie above, midway between two of them. `beyond` is how far
/// outside all of them it may go.
double threshold(std::vector<float>& samples, double share, double beyond) {
  const auto above = std::lround(share * static_cast<double>(samples.size()));
  const auto split = samples.end() - above;
  std::ranges::nth_element(samples, split);
  if (above == 0) return std::ranges::max(samples) + beyond;
  if (split == samples.begin()) return *split - beyond;
  return (double{*std::max_element(samples.begin(), split)} + *split) / 2;
}

/// density = noise * scale + offset
struct Remap {
  float scale = 0;
  float offset = 0;
};

Remap fit(std::vector<float> samples, const Shaping& shaping) {
  const auto count = static_cast<double>(samples.size());
  const double mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count;
  double squares = 0;
  for (const float sample : samples) squares += (sample - mean) * (sample - mean);
  const double deviation = std::max(std::sqrt(squares / count), 1e-6);
  double middle = mean;
  if (shaping.coverage) {
    middle =
        threshold(samples, shaping.invert ? 1 - *shaping.coverage : *shaping.coverage, deviation);
  }
  const double scale = (shaping.invert ? -1 : 1) * shaping.contrast / (6 * deviation);
  return {static_cast<float>(scale), static_cast<float>(0.5 - middle * scale)};
}

}  // namespace

Texture bake_volume(const NoiseSettings& noise, const Shaping& shaping, Int3 size, Sample sample) {
  const std::vector<Octave> octaves = plan_octaves(noise, size);
  const Remap remap = fit(probe(noise, octaves, size), shaping);
  Texture volume;
  volume.shape = Shape::volume;
  Texture::Level& slices = volume.levels.emplace_back(size[2]);
  for_each_row(noise, octaves, size, [&](int y, int z, Row row) {
    if (y == 0) slices[z] = Image(size[0], size[1], {Channels::gray, sample, Content::data});
    shape_row(row, remap.scale, remap.offset, shaping.strength);
    store_row(row, slices[z], y);
  });
  return volume;
}

}  // namespace kiln::fog
