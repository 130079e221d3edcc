#include "kiln/lightmap/vertex_light.hpp"

#include <map>

#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using glm::vec2;
using glm::vec3;
using lightmap::Surface;

/// Of 64 units, from `corner` along `u` and `v`.
Surface square(vec3 corner, vec3 u, vec3 v) {
  Surface surface{.triangles = {{0, 1, 2}, {0, 2, 3}}};
  for (const vec2 at : {vec2(0, 0), vec2(1, 0), vec2(1, 1), vec2(0, 1)}) {
    surface.vertices.push_back({corner + (u * at.x + v * at.y) * 64.0F, cross(u, v), at, at});
  }
  return surface;
}

Image page_of(float (*light)(int, int)) {
  Image page(32, 32, {Channels::rgb, Sample::f32});
  for (int i = 0; i < 32 * 32; ++i) *page.texel<vec3>(i % 32, i / 32) = vec3(light(i % 32, i / 32));
  return page;
}

/// The length of the edges that no triangle runs along the other way.
float open_length(const std::vector<Surface>& surfaces) {
  using Place = std::array<float, 3>;
  std::map<std::pair<Place, Place>, float> open;
  for (const Surface& surface : surfaces) {
    for (const lightmap::Triangle& triangle : surface.triangles) {
      for (int side = 0; side < 3; ++side) {
        const vec3 a = surface.vertices[triangle[side]].position;
        const vec3 b = surface.vertices[triangle[(side + 1) % 3]].position;
        const std::pair edge(std::bit_cast<Place>(a), std::bit_cast<Place>(b));
        if (open.erase({edge.second, edge.first}) == 0) open[edge] = distance(a, b);
      }
    }
  }
  float length = 0;
  for (const auto& [edge, each] : open) length += each;
  return length;
}

}  // namespace

TEST_CASE("vertex light: cutting opens no crack, not even towards a surface without light") {
  const Image stripes =
      page_of([](int x, int y) { return (x / 5 + y / 7) % 2 == 0 ? 0.1F : 1.0F; });
  std::vector surfaces{square({}, {1, 0, 0}, {0, 1, 0}), square({}, {0, 0, 1}, {1, 0, 0})};
  const float before = open_length(surfaces);
  REQUIRE(before == 6 * 64);
  const std::vector<lightmap::SurfaceToCut> lit{{surfaces.data(), &stripes}, {&surfaces[1]}};
  lightmap::cut_for_light(lit, {});
  CHECK(surfaces[0].triangles.size() > 100);
  CHECK(surfaces[1].triangles.size() > 2);
  CHECK(open_length(surfaces) == Approx(before));
}

TEST_CASE("vertex light: even light needs no cut, and the count of triangles has a bound") {
  Surface floor = square({}, {1, 0, 0}, {0, 1, 0});
  const Image even = page_of([](int, int) { return 0.4F; });
  lightmap::cut_for_light(std::vector<lightmap::SurfaceToCut>{{&floor, &even}}, {});
  CHECK(floor.triangles.size() == 2);
  for (const lightmap::Vertex& vertex : floor.vertices) CHECK(vertex.light.g == Approx(0.4));

  const Image checks =
      page_of([](int x, int y) { return static_cast<float>((x / 2 + y / 2) % 2); });
  lightmap::cut_for_light(std::vector<lightmap::SurfaceToCut>{{&floor, &checks}},
                          {.most_triangles = 40});
  CHECK(floor.triangles.size() == Approx(40).margin(1));
}

}  // namespace kiln::test
