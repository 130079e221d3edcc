#pragma once

#include <span>

#include "kiln/core/image.hpp"
#include "kiln/core/planes.hpp"

// Filtering pulls alpha towards its mean, so alpha-tested leaves and wires thin out with distance.
// Scaling each level's alpha restores them (Castaño, "Computing Alpha Mipmaps", 2010).
namespace kiln {

struct Coverage {
  float cutoff = 0.5F;
  double share = 0;  ///< Of texels whose alpha is at least the cut-off.
};

/// The images have alpha.
Coverage measure_coverage(std::span<const Image> images, float cutoff);

/// Brings one level as near to a coverage as its distinct alpha values allow.
class AlphaScale {
 public:
  /// Alpha is the last channel of `level`.
  AlphaScale(std::span<const Planes> level, Coverage wanted);

  /// The results stay on their side of the cut-off when they are rounded to 8 bits or more.
  void apply(std::span<float> alpha) const;

 private:
  float least_passing_ = 0;  ///< Before scaling.
  float scale_ = 1;
  float first_step_ = 0;  ///< The lowest 8-bit value that passes.
};

}  // namespace kiln
