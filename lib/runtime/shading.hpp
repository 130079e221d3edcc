#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

// Shading with what kiln-env and kiln-brdf bake. This header needs only the standard library, so it
// can be copied into an engine. docs/shading.md has the same in GLSL.
namespace kiln::shading {

using Rgb = std::array<float, 3>;        ///< Linear light.
using Direction = std::array<float, 3>;  ///< Of unit length.

/// Irradiance / pi, in the basis 1, y, z, x, yx, yz, 3zz - 1, zx, xx - yy.
using Harmonics = std::array<Rgb, 9>;

/// How roughness is spread over the mips.
enum class MipCurve { linear, filament, godot };

struct Material {
  Rgb color{1, 1, 1};
  float metallic = 0;
  float roughness = 0;  ///< Perceptual: the square root of GGX's alpha.
};

/// One texel of the BRDF table.
struct SplitSum {
  float scale = 1;
  float bias = 0;

  static SplitSum from_multiscatter(float red, float green) { return {green - red, red}; }
};

/// Whether to add back the light that bounces between microfacets more than once.
enum class Bounces { all, first };

/// What a non-metal reflects head on.
inline constexpr float dielectric_f0 = 0.04F;

inline float mip_for_roughness(MipCurve curve, float roughness, int levels) {
  const auto last = static_cast<float>(levels - 1);
  if (curve == MipCurve::filament) return last * roughness * (2 - roughness);
  return last * (curve == MipCurve::godot ? std::sqrt(roughness) : roughness);
}

inline Rgb irradiance_from(const Harmonics& harmonics, const Direction& normal) {
  const auto [x, y, z] = normal;
  const std::array<float, 9> basis{1, y, z, x, y * x, y * z, 3 * z * z - 1, z * x, x * x - y * y};
  Rgb sum{};
  for (std::size_t i = 0; i < basis.size(); ++i) {
    for (std::size_t c = 0; c < 3; ++c) sum[c] += harmonics[i][c] * basis[i];
  }
  return sum;
}

/// The share of even light that is mirrored. It takes F0, never the Fresnel term at the view angle:
/// the table holds that already. Later bounces follow Kulla and Conty 2017, in Filament's form.
inline float specular_albedo(float f0, SplitSum table, Bounces bounces = Bounces::all) {
  const float first = f0 * table.scale + table.bias;
  if (bounces == Bounces::first) return first;
  return first * (1 + f0 * (1 / (table.scale + table.bias) - 1));
}

/// The light that leaves towards `view`, on whichever side of the surface that is. `lighting` has:
///
///     Rgb radiance(Direction mirrored, float roughness)   from the prefiltered mips
///     Rgb irradiance(Direction normal)                    E / pi, from the map or the harmonics
///     SplitSum table(float n_dot_v, float roughness)      linear and clamped
template <class Lighting>
Rgb shade(const Material& material, Direction normal, const Direction& view,
          const Lighting& lighting, Bounces bounces = Bounces::all) {
  const float facing = normal[0] * view[0] + normal[1] * view[1] + normal[2] * view[2];
  const float n_dot_v = std::min(std::abs(facing), 1.0F);
  Direction mirrored{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (facing < 0) normal[axis] = -normal[axis];
    mirrored[axis] = 2 * n_dot_v * normal[axis] - view[axis];
  }
  const SplitSum table = lighting.table(n_dot_v, material.roughness);
  const Rgb radiance = lighting.radiance(mirrored, material.roughness);
  const Rgb irradiance = lighting.irradiance(normal);

  // Only what a non-metal's surface does not mirror gets in, to be scattered.
  const float gloss = specular_albedo(dielectric_f0, table, bounces);
  Rgb result{};
  for (std::size_t c = 0; c < 3; ++c) {
    const float metal = specular_albedo(material.color[c], table, bounces) * radiance[c];
    const float non_metal = gloss * radiance[c] + (1 - gloss) * material.color[c] * irradiance[c];
    result[c] = non_metal + (metal - non_metal) * material.metallic;
  }
  return result;
}

}  // namespace kiln::shading
