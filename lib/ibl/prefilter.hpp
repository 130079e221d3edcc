#pragma once

#include <vector>

#include "kiln/ibl/light_tree.hpp"
#include "kiln/runtime/shading.hpp"

namespace kiln {

using shading::MipCurve;

/// The perceptual roughness of each level of a chain, from 0 to 1. A lone level is the mirror.
std::vector<float> level_roughness(MipCurve curve, int levels);

/// Whether the lobe is too narrow for the grid: a sun could fall between the texels' centres.
bool lobe_is_narrow(const SphereGrid& grid, double roughness);

/// The light that a surface of this roughness mirrors: at each texel's centre or, if the lobe is
/// narrow, averaged over the texel. At roughness 1 it is irradiance / pi.
Environment prefilter(const LightTree& light, const SphereGrid& grid, double roughness);

}  // namespace kiln
