#pragma once

#include "kiln/ibl/light_tree.hpp"

namespace kiln {

/// At the centre of each texel of `grid`, the mean of the light under the GGX lobe that looks that
/// way (N = V = R; Karis 2013). `alpha` is roughness squared; at 1 the result is irradiance / pi.
Environment convolve(const LightTree& light, const SphereGrid& grid, double alpha);

}  // namespace kiln
