#pragma once

#include <span>
#include <vector>

#include "kiln/fog/samplers.hpp"

namespace kiln::fog {

/// The sum of all octaves over a volume, before it is shaped. Each thread needs its own.
class Field {
 public:
  Field(const NoiseSettings& settings, std::span<const Octave> octaves, Int3 size);

  /// `values` is padded as a `Row` is. Fastest if y counts upwards within each z.
  void sample_row(int y, int z, float* values);

 private:
  void warp_points(int y, int z);

  NoiseSettings settings_;
  Int3 size_;
  std::vector<float> amplitudes_;
  std::vector<GridSampler> bases_;  ///< For each octave one, or Perlin and then Worley.
  std::vector<GridSampler> warp_;   ///< One for each axis, or none.
  Planes points_;
  Planes octave_;
};

/// row[0] = mix(1, clamp(row[0] * scale + offset, 0, 1), strength)
void shape_row(Row row, float scale, float offset, float strength);

}  // namespace kiln::fog
