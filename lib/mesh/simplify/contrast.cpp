#include "kiln/mesh/simplify/contrast.hpp"

namespace kiln::mesh {
namespace {

vec4 look_at(const Points& points, const Triangle& triangle, vec3 shares, const Paint& paint) {
  const vec4 color = color_at(points, triangle, shares, paint);
  return color.a < paint.alpha_cutoff ? vec4(0) : vec4(sqrt(max(vec3(color), 0.0F)), 1);
}

}  // namespace

float contrast2(vec4 a, vec4 b) {
  const vec4 gap = min(abs(a - b), 1.0F);
  const float most = std::max({gap.r, gap.g, gap.b, gap.a});
  return most * most;
}

vec4 look_beside(const Points& points, const Triangle& triangle, int edge, const Paint& paint) {
  vec3 shares(0.45F);
  shares[(edge + 2) % 3] = 0.1F;
  return look_at(points, triangle, shares, paint);
}

float steepness2(const Points& points, const Triangle& triangle, const Paint& paint) {
  if (!paint.texture || paint.uv_set >= points.format().uv_sets) return 0;
  const auto uv = [&](int corner) {
    return load<vec2>(points[triangle[corner % 3]], points.format().uv(paint.uv_set));
  };
  vec4 low(std::numeric_limits<float>::infinity());
  vec4 high(0);
  // A step from one texel to the next is as steep as a texture gets.
  const auto side = static_cast<float>(std::max(paint.texture->width(), paint.texture->height()));
  float extent2 = 1 / (side * side);
  for (int corner = 0; corner < 3; ++corner) {
    vec3 shares(0.1F);
    shares[corner] = 0.8F;
    const vec4 look = look_at(points, triangle, shares, paint);
    low = min(low, look);
    high = max(high, look);
    extent2 = std::max(extent2, length2(uv(corner + 1) - uv(corner)));
  }
  return contrast2(low, high) / extent2;
}

}  // namespace kiln::mesh
