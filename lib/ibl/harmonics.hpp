#pragma once

#include "kiln/ibl/light_tree.hpp"
#include "kiln/runtime/shading.hpp"

namespace kiln {

struct IrradianceHarmonics {
  shading::Harmonics coefficients{};  ///< In the world's axes.
  /// Band 1 was multiplied by this, and band 2 by its cube. It is 1 unless they would go negative.
  float window = 1;
};

/// Irradiance / pi in three bands (Ramamoorthi and Hanrahan 2001), blurred no more than it takes to
/// leave no direction negative.
IrradianceHarmonics irradiance_harmonics(const LightTree& light);

}  // namespace kiln
