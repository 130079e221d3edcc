#include "kiln/scene/paint.hpp"

#include "kiln/core/srgb.hpp"

namespace kiln::scene {
namespace {

int texel_at(float coordinate, int size, Wrap wrap) {
  if (wrap == Wrap::repeat) coordinate = glm::fract(coordinate);
  if (wrap == Wrap::mirror) coordinate = 1 - std::abs(2 * glm::fract(coordinate / 2) - 1);
  if (!(coordinate > 0)) return 0;
  return coordinate < 1
             ? std::min(static_cast<int>(coordinate * static_cast<float>(size)), size - 1)
             : size - 1;
}

vec4 sample(const Paint& paint, vec2 uv) {
  static const std::array<float, 256> light = [] {
    std::array<float, 256> table{};
    for (int i = 0; i < 256; ++i) table[i] = static_cast<float>(srgb_to_linear(i / 255.0));
    return table;
  }();
  const Image& image = *paint.texture;
  uv = paint.uv_transform * vec3(uv, 1);
  const uint8_t* texel = image.texel(texel_at(uv.x, image.width(), paint.wrap[0]),
                                     texel_at(uv.y, image.height(), paint.wrap[1]));
  return {light[texel[0]], light[texel[1]], light[texel[2]], static_cast<float>(texel[3]) / 255};
}

template <class Vector>
Vector blend(const Points& points, const Triangle& triangle, vec3 shares, size_t at) {
  Vector sum(0);
  for (int i = 0; i < 3; ++i) sum += load<Vector>(points[triangle[i]], at) * shares[i];
  return sum;
}

}  // namespace

vec4 texture_at(const Points& points, const Triangle& triangle, vec3 shares, const Paint& paint) {
  const PointFormat& format = points.format();
  if (!paint.texture || paint.uv_set >= format.uv_sets) return paint.factor;
  return paint.factor *
         sample(paint, blend<vec2>(points, triangle, shares, format.uv(paint.uv_set)));
}

vec4 color_at(const Points& points, const Triangle& triangle, vec3 shares, const Paint& paint) {
  const PointFormat& format = points.format();
  const vec4 color = texture_at(points, triangle, shares, paint);
  return format.color_sets > 0 ? color * blend<vec4>(points, triangle, shares, format.color(0))
                               : color;
}

const Paint& paint_of(const Primitive& primitive, const Paints& paints) {
  static const Paint white;
  return primitive.material < paints.size() ? paints[primitive.material] : white;
}

}  // namespace kiln::scene
