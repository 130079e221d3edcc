#pragma once

#include <optional>

#include "kiln/core/texture.hpp"
#include "kiln/fog/noise.hpp"

namespace kiln::fog {

/// From noise to density, in floats and in this order.
struct Shaping {
  bool invert = false;
  /// The share of voxels to be denser than one half. Without it, the noise's mean becomes one half.
  std::optional<float> coverage;
  /// At 1, three standard deviations to either side span 0..1.
  float contrast = 1;
  /// Mixes from all ones, at 0, to the density.
  float strength = 1;
};

/// A gray volume of data, without mips. It is never held in floats: each row is rounded as it is
/// made.
Texture bake_volume(const NoiseSettings& noise, const Shaping& shaping, Int3 size, Sample sample);

}  // namespace kiln::fog
