#include "kiln/tests/support/picture_error.hpp"

#include <glm/gtc/matrix_transform.hpp>

namespace kiln::test {
namespace {

using namespace scene;

constexpr int side = 384;  // Room for a box of 256 that is seen along a diagonal.
constexpr int search_radius = 10;

struct Pixel {
  float depth = -std::numeric_limits<float>::infinity();
  vec3 color{0};

  bool is_covered() const { return std::isfinite(depth); }
};

void draw(const Points& points, const Triangle& triangle, const Paint& paint, const mat4& view,
          std::vector<Pixel>& pixels) {
  Corners at = points.corners(triangle);
  Box box;
  for (vec3& corner : at) box.add(corner = view * vec4(corner, 1));
  const float area = area_normal(at).z;
  if (area == 0) return;
  const glm::ivec2 low = clamp(vec2(box.low), 0.0F, side - 1.0F);
  const glm::ivec2 high = clamp(vec2(box.high), 0.0F, side - 1.0F);
  for (int y = low.y; y <= high.y; ++y) {
    for (int x = low.x; x <= high.x; ++x) {
      const vec3 center = vec3(x, y, 0) + 0.5F;
      vec3 shares;
      for (int i = 0; i < 3; ++i)
        shares[i] = cross(at[(i + 1) % 3] - center, at[(i + 2) % 3] - center).z / area;
      const float depth = point_at(at, shares).z;
      Pixel& pixel = pixels[y * side + x];
      if (std::min({shares.x, shares.y, shares.z}) < 0 || depth <= pixel.depth) continue;
      const vec4 color = color_at(points, triangle, shares, paint);
      if (color.a >= paint.alpha_cutoff) pixel = {depth, sqrt(vec3(color))};
    }
  }
}

std::vector<Pixel> picture_of(const Painted& model, const mat4& view) {
  std::vector<Pixel> pixels(size_t{side} * side);
  for (const Mesh& mesh : model.meshes) {
    for (const Primitive& primitive : mesh.primitives) {
      for (const Triangle& triangle : primitive.triangles)
        draw(mesh.points, triangle, paint_of(primitive, model.paints), view, pixels);
    }
  }
  return pixels;
}

bool is_near_outline(const std::vector<Pixel>& pixels, int x, int y) {
  for (int v = std::max(0, y - search_radius); v <= std::min(side - 1, y + search_radius); ++v) {
    for (int u = std::max(0, x - search_radius); u <= std::min(side - 1, x + search_radius); ++u) {
      if ((u - x) * (u - x) + (v - y) * (v - y) <= search_radius * search_radius &&
          pixels[v * side + u].is_covered()) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

PictureError picture_error(const Painted& source, const Painted& other) {
  Box box;
  for (const Mesh& mesh : source.meshes) {
    box.add(mesh.points.bounds().low);
    box.add(mesh.points.bounds().high);
  }
  const vec3 size = box.high - box.low;
  const mat4 to_pixels =
      scale(translate(mat4(1), vec3(side / 2.0F)), vec3(256 / std::max({size.x, size.y, size.z})));
  PictureError error;
  double in_source = 0;
  double in_both = 0;
  double in_either = 0;
  for (const float azimuth : {0.0F, 80.0F, 150.0F, 305.0F}) {
    const mat4 view =
        translate(rotate(to_pixels, glm::radians(azimuth), vec3(0, 1, 0)), -box.center());
    const std::vector<Pixel> wanted = picture_of(source, view);
    const std::vector<Pixel> found = picture_of(other, view);
    for (int i = 0; i < side * side; ++i) {
      if (wanted[i].is_covered() || found[i].is_covered()) ++in_either;
      if (!wanted[i].is_covered()) continue;
      ++in_source;
      if (found[i].is_covered()) {
        ++in_both;
        if (any(greaterThan(abs(wanted[i].color - found[i].color), vec3(0.15F))))
          ++error.miscolored;
      } else if (!is_near_outline(found, i % side, i / side)) {
        ++error.lost;
      }
    }
  }
  return {error.miscolored / in_both, in_both / in_either, error.lost / in_source};
}

}  // namespace kiln::test
