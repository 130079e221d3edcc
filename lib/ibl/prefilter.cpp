#include "kiln/ibl/prefilter.hpp"

#include <cmath>
#include <glm/common.hpp>

#include "kiln/ibl/convolve.hpp"
#include "kiln/ibl/reproject.hpp"

namespace kiln {
namespace {

/// With alpha at this many texels, their centres catch a point's flux to within a quarter of a
/// percent, wherever it lies.
constexpr double least_alpha_in_texels = 0.7;
/// In radians. The centres of larger texels are too few to catch the flux under any lobe.
constexpr double widest_sampled_texel = 0.75;

/// The cube whose texels' centres are averaged into those of `grid`. It is fine enough for the
/// lobe, unless that would cost far more than the level is worth.
SphereGrid sampling_cube(const SphereGrid& grid, double alpha) {
  constexpr double least_size = 32;
  constexpr double most_size = 256;
  const double size = std::ceil(2 / grid.texel_angle() - 1e-9);
  const double wanted = std::max(2 * least_alpha_in_texels / alpha, least_size);
  const double parts =
      std::min(std::ceil(wanted / size), std::max(std::floor(most_size / size), 1.0));
  return SphereGrid::of(Projection::cube, static_cast<int>(size * parts), grid.frame);
}

Environment average_over_texels(const LightTree& light, const SphereGrid& grid, double alpha) {
  const SphereGrid cube = sampling_cube(grid, alpha);
  const double sampled_alpha = std::max(alpha, least_alpha_in_texels * cube.texel_angle());
  Environment result = reproject(convolve(light, cube, sampled_alpha), grid);
  if (sampled_alpha == alpha) return result;

  // A lobe's tail goes with alpha^2. So this much of the wider lobe has the tail of the true one,
  // and the rest is a core that is small beside a texel.
  const double tail = std::pow(alpha / sampled_alpha, 2);
  const Environment core = reproject(light.source(), grid);
  for_each_texel(grid, [&](const Texel& at) { result[at] = glm::mix(core[at], result[at], tail); });
  return result;
}

}  // namespace

std::vector<float> level_roughness(MipCurve curve, int levels) {
  std::vector<float> roughness;
  for (int level = 0; level < levels; ++level) {
    const double along = static_cast<double>(level) / std::max(levels - 1, 1);
    const double curved = curve == MipCurve::filament ? 1 - std::sqrt(1 - along) : along * along;
    roughness.push_back(static_cast<float>(curve == MipCurve::linear ? along : curved));
  }
  return roughness;
}

bool lobe_is_narrow(const SphereGrid& grid, double roughness) {
  const double texel = grid.texel_angle();
  return texel > widest_sampled_texel || roughness * roughness < least_alpha_in_texels * texel;
}

Environment prefilter(const LightTree& light, const SphereGrid& grid, double roughness) {
  if (roughness == 0) return reproject(light.source(), grid);
  const double alpha = roughness * roughness;
  return lobe_is_narrow(grid, roughness) ? average_over_texels(light, grid, alpha)
                                         : convolve(light, grid, alpha);
}

}  // namespace kiln
