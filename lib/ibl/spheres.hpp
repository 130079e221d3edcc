#pragma once

#include <vector>

#include "kiln/ibl/brdf.hpp"
#include "kiln/ibl/sphere.hpp"
#include "kiln/runtime/shading.hpp"
#include "kiln/texture/preview.hpp"

namespace kiln {

/// Baked data, sampled as a GPU would, for `shading::shade`.
struct BakedLighting {
  std::vector<Environment> levels;
  shading::MipCurve curve = shading::MipCurve::linear;
  Environment diffuse;
  Image brdf;
  TableStyle brdf_style;

  shading::Rgb radiance(const shading::Direction& mirrored, float roughness) const;
  shading::Rgb irradiance(const shading::Direction& normal) const;
  shading::SplitSum table(float n_dot_v, float roughness) const;
};

/// The levels as panoramas, and rows of spheres: metal, then white, red and black non-metal.
Image preview_lighting(const BakedLighting& lighting);

/// The table's channels, and white metal in even light, with and without its later bounces.
Image preview_table(const Image& table, const TableStyle& style);

}  // namespace kiln
