#include "kiln/ibl/spheres.hpp"

#include <fmt/format.h>

#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <numbers>

#include "kiln/core/convert.hpp"

namespace kiln {
namespace {

constexpr int sphere_count = 6;
constexpr int cell_side = 160;
constexpr float backdrop = 0.06F;

glm::vec3 to_vector(const std::array<float, 3>& v) { return {v[0], v[1], v[2]}; }
shading::Rgb to_rgb(const glm::vec3& v) { return {v.r, v.g, v.b}; }

/// From `color(x, y)`, in linear light.
template <class Color>
Image paint(int width, int height, Color color) {
  return generate_image(width, height, radiance_layout, [&](int y, Row row) {
    for (int x = 0; x < width; ++x) {
      const glm::vec3 value = color(x, y);
      for (int c = 0; c < 3; ++c) row[c][x] = value[c];
    }
  });
}

/// Brings the mean irradiance to a light gray.
float exposure_for(const Environment& diffuse) {
  double flux = 0;
  for_each_texel(diffuse.grid, [&](const Texel& at) {
    flux +=
        glm::dot(diffuse[at], {0.2126F, 0.7152F, 0.0722F}) * diffuse.grid.solid_angle(at.x, at.y);
  });
  return static_cast<float>(0.45 * 4 * std::numbers::pi / std::max(flux, 1e-20));
}

/// What each of the spheres mirrors, all around.
Image draw_panoramas(const BakedLighting& lighting, float exposure) {
  const SphereGrid grid = SphereGrid::of(Projection::equirect, cell_side);
  const int columns = sphere_count / 2;
  return paint(columns * grid.width, 2 * grid.height, [&](int x, int y) {
    const int index = y / grid.height * columns + x / grid.width;
    const glm::vec3 direction = grid.centre({0, x % grid.width, y % grid.height});
    return to_vector(lighting.radiance(to_rgb(direction), index / (sphere_count - 1.0F))) *
           exposure;
  });
}

/// A row of spheres from roughness 0 to 1, seen from +Z, in light that `exposure` multiplies.
Image draw_spheres(const BakedLighting& lighting, shading::Material material, float exposure,
                   shading::Bounces bounces = shading::Bounces::all) {
  constexpr float radius = 0.46F * cell_side;
  return paint(sphere_count * cell_side, cell_side, [&](int x, int y) {
    const glm::vec2 at = (glm::vec2(x % cell_side, y) + 0.5F - 0.5F * cell_side) / radius;
    const float coverage = glm::clamp((1 - glm::length(at)) * radius + 0.5F, 0.0F, 1.0F);
    if (coverage == 0) return glm::vec3(backdrop);
    const glm::vec3 normal =
        glm::normalize(glm::vec3(at.x, -at.y, std::sqrt(std::max(1 - glm::dot(at, at), 0.01F))));
    const int index = x / cell_side;
    const shading::Material own{material.color, material.metallic, index / (sphere_count - 1.0F)};
    const shading::Rgb light = shading::shade(own, to_rgb(normal), {0, 0, 1}, lighting, bounces);
    return glm::mix(glm::vec3(backdrop), to_vector(light) * exposure, coverage);
  });
}

}  // namespace

shading::Rgb BakedLighting::radiance(const shading::Direction& mirrored, float roughness) const {
  const auto count = static_cast<int>(levels.size());
  const float mip = shading::mip_for_roughness(curve, roughness, count);
  const auto finer = static_cast<int>(mip);
  const glm::dvec3 direction = to_vector(mirrored);
  return to_rgb(glm::mix(levels[finer].sample(direction),
                         levels[std::min(finer + 1, count - 1)].sample(direction), mip - finer));
}

shading::Rgb BakedLighting::irradiance(const shading::Direction& normal) const {
  return to_rgb(diffuse.sample(to_vector(normal)));
}

shading::SplitSum BakedLighting::table(float n_dot_v, float roughness) const {
  if (brdf_style.transposed) std::swap(n_dot_v, roughness);
  const int last = brdf.width() - 1;
  const glm::vec2 at = glm::clamp(glm::vec2(n_dot_v, roughness) * (last + 1.0F) - 0.5F, 0.0F,
                                  static_cast<float>(last));
  const glm::ivec2 low = at;
  const glm::ivec2 high = glm::min(low + 1, last);
  const auto channel = [&](int c) {
    const auto along = [&](int y) {
      return std::lerp(brdf.value(low.x, y, c), brdf.value(high.x, y, c), at.x - low.x);
    };
    return std::lerp(along(low.y), along(high.y), at.y - low.y);
  };
  if (brdf_style.layout == TableLayout::scale_bias) return {channel(0), channel(1)};
  return shading::SplitSum::from_multiscatter(channel(0), channel(1));
}

Image preview_lighting(const BakedLighting& lighting) {
  const float exposure = exposure_for(lighting.diffuse);
  const auto row = [&](const char* label, const shading::Material& material) {
    return Panel{label, draw_spheres(lighting, material, exposure)};
  };
  const std::array panels{
      Panel{fmt::format("roughness 0 to 1 in steps of 0.2, exposed by {:+.1f} stops",
                        std::log2(exposure)),
            draw_panoramas(lighting, exposure)},
      row("white metal", {{1, 1, 1}, 1}), row("white non-metal", {{1, 1, 1}, 0}),
      row("red non-metal", {{0.8F, 0.02F, 0.02F}, 0}), row("black non-metal", {{0, 0, 0}, 0})};
  return contact_sheet(panels, 1);
}

Image preview_table(const Image& table, const TableStyle& style) {
  Environment even = Environment::black(SphereGrid::of(Projection::cube, 1));
  for_each_texel(even.grid, [&](const Texel& at) { even[at] = glm::vec3(1); });
  const BakedLighting furnace{
      .levels = {even}, .diffuse = even, .brdf = table, .brdf_style = style};
  const auto row = [&](const char* label, shading::Bounces bounces) {
    return Panel{label, draw_spheres(furnace, {{1, 1, 1}, 1}, 0.5F, bounces)};
  };
  const bool is_plain = style.layout == TableLayout::scale_bias;
  const std::array panels{
      Panel{fmt::format("red: {}; green: {}; roughness runs {}", is_plain ? "scale" : "bias",
                        is_plain ? "bias" : "scale + bias", style.transposed ? "across" : "down"),
            fit_for_display(table, 256)},
      row("white metal in even light, roughness 0 to 1: the first bounce", shading::Bounces::first),
      row("all bounces", shading::Bounces::all)};
  return contact_sheet(panels, 1);
}

}  // namespace kiln
