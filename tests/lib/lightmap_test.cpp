#include <glm/geometric.hpp>

#include <cmath>
#include <random>

#include "kiln/lightmap/atlas.hpp"
#include "kiln/lightmap/light.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using namespace lightmap;

double signed_area(const Surface& surface, const Triangle& triangle) {
  const auto point = [&](int i) { return glm::dvec3(surface.vertices[triangle[i]].position); };
  return cross(point(1) - point(0), point(2) - point(0)).z / 2;
}

std::vector<Vertex> flat_outline(const std::vector<glm::vec2>& points) {
  std::vector<Vertex> corners;
  corners.reserve(points.size());
  for (const glm::vec2 point : points) corners.push_back({{point, 0}});
  return corners;
}

std::vector<Size> random_sizes(size_t count, int longest) {
  std::mt19937 random(count);
  const auto side = [&] { return static_cast<int>(3 + random() % (1 + random() % longest)); };
  std::vector<Size> sizes(count);
  for (Size& size : sizes) size = {side(), side()};
  return sizes;
}

/// The share of the pages that is filled, or 0 if a rectangle is on another or off its page.
double filled_share(std::span<const Size> sizes, const Packing& packing) {
  std::vector<Bytes> pages;
  double total = 0;
  for (const Size page : packing.pages)
    total += pages.emplace_back(page.width * page.height).size();
  double used = 0;
  for (size_t i = 0; i < sizes.size(); ++i) {
    const auto [page, x, y] = packing.places[i];
    const auto [width, height] = packing.pages[page];
    if (x + sizes[i].width > width || y + sizes[i].height > height) return 0;
    for (int texel = 0; texel < sizes[i].width * sizes[i].height; ++texel, ++used) {
      if (pages[page][(y + texel / sizes[i].width) * width + x + texel % sizes[i].width]++ != 0)
        return 0;
    }
  }
  return used / total;
}

}  // namespace

TEST_CASE("lightmap: tiling tells gaps and overlaps from padding and shared ranges") {
  CHECK(measure_tiling({{4, 10}, {0, 4}, {4, 10}}, 10).is_exact());
  const Tiling padded = measure_tiling({{0, 3}, {4, 9}}, 12, 4);
  CHECK(padded.is_exact());
  CHECK(padded.padding == 4);
  const Tiling wrong = measure_tiling({{-1, 3}, {8, 14}, {12, 23}}, 20, 4);
  CHECK(wrong.gaps == 5);
  CHECK(wrong.overlaps == 2);
  CHECK(wrong.outside == 4);
}

TEST_CASE("lightmap: packing fills 85 percent of one page or of many") {
  const size_t count = GENERATE(1001, 9000);
  const int max_side = GENERATE(130, 2048);
  CAPTURE(count, max_side);
  const std::vector<Size> sizes = random_sizes(count, 32);
  const Packing packing = pack_rectangles(sizes, {max_side});
  CHECK(filled_share(sizes, packing) >= 0.85);
  CHECK((packing.pages.size() == 1) == (max_side == 2048));
  for (const auto [width, height] : packing.pages) {
    CHECK((width % 4 == 0 && height % 4 == 0 && std::max(width, height) <= max_side));
  }
}

TEST_CASE("lightmap: a page is as small as will do") {
  const auto page_for = [](const std::vector<Size>& sizes, const PageRule& rule) {
    const Packing packing = pack_rectangles(sizes, rule);
    REQUIRE(packing.pages.size() == 1);
    return packing.pages[0];
  };
  CHECK(page_for({{5, 9}}, {}) == Size{8, 12});
  CHECK(page_for({{300, 3}}, {}) == Size{300, 4});
  CHECK(page_for(std::vector<Size>(36, {10, 10}), {}) == Size{60, 60});
  CHECK(page_for({{5, 9}}, {.power_of_two = true}) == Size{8, 16});
  CHECK(page_for(std::vector<Size>(36, {10, 10}), {.power_of_two = true}) == Size{64, 64});
  CHECK(page_for(std::vector<Size>(4, {8, 8}), {.max_side = 16}) == Size{16, 16});
}

TEST_CASE("lightmap: the exponent is signed and the engine curve has gamma 2.2 and overbright 2") {
  const Image stored = image_of(4, 1, layout_for(Encoding::rgbexp32, Channels::rgba),
                                {255, 51, 0, 0, 255, 51, 0, 0xFE, 255, 51, 0, 6, 1, 1, 1, 0x80});
  const Image light = decode_exponents({"light", Encoding::rgbexp32, stored});
  CHECK(light.value(0, 0, 0) == 1);
  CHECK(light.value(1, 0, 0) == 0.25);
  CHECK(light.value(2, 0, 1) == Approx(12.8));
  CHECK(light.value(3, 0, 0) < 1e-38);
  CHECK(samples_of(apply_engine_curve(light, 0)) ==
        std::vector{128, 61, 0, 68, 33, 0, 239, 239, 0, 0, 0, 0});
  CHECK(texel_of(apply_engine_curve(light, 2), 1, 0) == std::vector{128, 61, 0});
}

TEST_CASE("lightmap: overbright keeps the hue of what would pass white") {
  const Image page = image_of(2, 1, {Channels::rgb}, {10, 20, 63, 200, 100, 40});
  CHECK(samples_of(apply_overbright(page, 2)) == std::vector{40, 80, 252, 255, 127, 51});
}

TEST_CASE("lightmap: a polygon keeps its collinear corners and has no triangle without area") {
  const auto [points, area] = GENERATE(
      std::pair{std::vector<glm::vec2>{{0, 0}, {0, 2}, {0, 4}, {0, 8}, {8, 0}}, 32},
      std::pair{std::vector<glm::vec2>{{0, 0}, {0, 4}, {0, 8}, {4, 4}, {8, 0}, {4, 0}}, 32},
      std::pair{std::vector<glm::vec2>{{0, 0}, {0.001F, 4}, {0, 8}, {8, 8}, {8.001F, 4}, {8, 0}},
                64});
  std::vector<Vertex> corners = flat_outline(points);
  for (size_t start = 0; start < corners.size(); ++start) {
    std::ranges::rotate(corners, corners.begin() + 1);
    const Surface surface = polygon_surface(corners);
    CHECK(surface.triangles.size() == corners.size() - 2);
    double sum = 0;
    for (const Triangle& triangle : surface.triangles) {
      CHECK(signed_area(surface, triangle) > 1);
      sum += signed_area(surface, triangle);
    }
    CHECK(sum == Approx(area));
    CHECK(surface.vertices[0].normal == glm::vec3(0, 0, 1));
  }
  CHECK(polygon_surface(flat_outline({{0, 0}, {0, 0.05F}, {9, 0.05F}, {9, 0}})).triangles.size() ==
        2);
  CHECK(polygon_surface(flat_outline({{0, 0}, {1, 1}, {2, 2}})).triangles.empty());
  CHECK(polygon_surface({}).triangles.empty());
}

TEST_CASE("lightmap: a patch follows its parabolas across pieces") {
  std::vector<Vertex> controls;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 5; ++column)
      controls.push_back({glm::vec3(column, row, column % 2)});
  }
  const Surface surface = patch_surface(controls, 5, 4);
  REQUIRE(surface.vertices.size() == 9 * 5);
  CHECK(surface.triangles.size() == 2 * 8 * 4);
  for (const Vertex& vertex : surface.vertices) {
    const double t = std::fmod(vertex.position.x, 2) / 2;
    CHECK(vertex.position.z == Approx(2 * t * (1 - t)));
  }
  for (const Triangle& triangle : surface.triangles) CHECK(signed_area(surface, triangle) == 0.125);
}

TEST_CASE("lightmap: coordinates that are not finite are mended") {
  Surface surface{flat_outline({{0, 0}, {1, 0}, {0, 1}, {NAN, 1}}),
                  {{3, 0, 1}, {0, 1, 2}, {0, 1, 1}}};
  surface.vertices[1].lightmap = {INFINITY, 0.5};
  surface.vertices[2].normal.x = NAN;
  MeshBuilder builder;
  builder.add(surface, {0, 0, 5});
  const Mesh mesh = std::move(builder).finish();
  CHECK(mesh.mended_vertices == 2);
  CHECK(mesh.triangle_count() == 1);
  const std::vector<Vertex>& vertices = mesh.surfaces.at(0).vertices;
  REQUIRE(vertices.size() == 3);
  CHECK(vertices[1].position == glm::vec3(1, 0, 5));
  CHECK(vertices[1].lightmap == glm::vec2(0, 0.5));
  CHECK(vertices[2].normal == glm::vec3(0, 0, 1));
}

TEST_CASE("lightmap: a corner that overshoots its luxels is held inside them") {
  Lighting lighting{
      .layers = {{"light"}}, .faces = {{7, 3, 2, {0}, false, {{0, 0}}}}, .bytes = Bytes(18)};
  const Atlas atlas = build_atlas(lighting, {});
  Mesh mesh{.surfaces = {{.vertices = {{.lightmap = {-4, 9}}}, .face = 7}, {.face = 6}}};
  map_to_pages(lighting, atlas, mesh);
  CHECK(mesh.surfaces[0].vertices[0].lightmap == glm::vec2(1.5 / 8, 2.5 / 4));
  CHECK_FALSE(mesh.surfaces[1].page);
}

}  // namespace kiln::test
