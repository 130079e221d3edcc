#pragma once

#include <span>
#include <vector>

#include "kiln/core/texture.hpp"
#include "kiln/fog/noise.hpp"

namespace kiln::test {

/// The noise at one point, from its definition: in doubles, with nothing hoisted, and with Worley
/// points sought in 125 cells.
double noise_at(const fog::NoiseSettings& settings, std::span<const fog::Octave> octaves,
                std::array<double, 3> point);

/// The largest difference between `Field` and `noise_at`, over the voxels' centres moved by
/// `periods`.
double field_error(const fog::NoiseSettings& settings, fog::Int3 size,
                   std::array<double, 3> periods);

/// Measures of a cube. A step is the RMS difference between neighbouring planes, which wrap around.
struct VolumeQuality {
  double lowest_seam = 1e9;  ///< The step across the wrap, over the mean of the two beside it.
  double highest_seam = 0;
  double ridge = 0;          ///< The largest step over the median one.
  double axis_bias = 0;      ///< The largest step over the least, among the three axes.
  double diagonal_bias = 0;  ///< The same among the four body diagonals.
  /// For each axis and plane: its mean squared deviation, over the volume's.
  std::array<std::vector<double>, 3> plane_variance;
};

VolumeQuality measure_quality(const Texture::Level& slices);

/// How many voxels of an 8-bit volume have each value.
std::array<size_t, 256> histogram_of(const Texture::Level& slices);
double share_above_half(const Texture::Level& slices);

}  // namespace kiln::test
