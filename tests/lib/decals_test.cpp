#include "kiln/lightmap/decals.hpp"

#include "kiln/scene/geometry.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using glm::vec2;
using glm::vec3;
using lightmap::Mesh;
using lightmap::Surface;
using lightmap::Vertex;

const vec3 east(1, 0, 0);
const vec3 north(0, 1, 0);
const vec3 up(0, 0, 1);

/// 64 units a side, facing u x v. Its texture runs along u and v, with a luxel to 16 units.
void add_square(Mesh& mesh, vec3 corner, vec3 u, vec3 v) {
  std::vector<Vertex> corners;
  for (const vec2 at : {vec2(0, 0), vec2(0, 1), vec2(1, 1), vec2(1, 0)}) {
    corners.push_back(
        {.position = corner + 64.0F * (u * at.x + v * at.y), .texture = at, .lightmap = 4.0F * at});
  }
  mesh.surfaces.push_back(polygon_surface(corners));
  mesh.surfaces.back().face = static_cast<int>(mesh.surfaces.size()) - 1;
}

/// Positive where it faces along `normal`.
float area_of(const Surface& surface, vec3 normal) {
  float area = 0;
  const auto at = [&](uint32_t i) { return surface.vertices[i].position; };
  for (const auto [a, b, c] : surface.triangles)
    area += dot(cross(at(b) - at(a), at(c) - at(a)), normal) / 2;
  return area;
}

lightmap::Overlay overlay_of(const std::array<vec3, 4>& corners, std::vector<int> faces) {
  return {"sign", corners, {{{0, 0}, {0, 1}, {1, 1}, {1, 0}}}, up, std::move(faces)};
}

}  // namespace

TEST_CASE("decals: an overlay is shared out among its faces, and takes the light of each") {
  Mesh mesh;
  for (const float x : {0.0F, 64.0F, 128.0F}) add_square(mesh, {x, 0, 0}, east, north);
  mesh.surfaces[1].entity = 7;
  std::array<vec3, 4> corners{{{54, 10, 3}, {54, 30, 3}, {150, 30, 3}, {150, 10, 3}}};
  if (GENERATE(false, true)) std::ranges::reverse(corners);
  add_overlays(mesh, std::array{overlay_of(corners, {0, 1})});
  REQUIRE(mesh.surfaces.size() == 5);
  CHECK(area_of(mesh.surfaces[3], up) == Approx(10 * 20));
  CHECK(area_of(mesh.surfaces[4], up) == Approx(64 * 20));
  CHECK(mesh.surfaces[4].entity == 7);
  for (const Surface& surface : std::span(mesh.surfaces).subspan(3)) {
    for (const Vertex& vertex : surface.vertices) {
      CHECK((vertex.position.z > 0 && vertex.position.z < 1));
      CHECK(distance(16.0F * vertex.lightmap + vec2(64 * surface.face, 0), vec2(vertex.position)) <
            1e-3F);
    }
  }
}

TEST_CASE("decals: a tapering overlay follows hilly ground, and its texture is bilinear") {
  Mesh flat;
  add_square(flat, {}, east, north);
  std::vector<vec3> hills(81);
  for (size_t i = 0; i < hills.size(); ++i) hills[i].z = static_cast<float>(i * 7 % 5);
  std::ranges::reverse(flat.surfaces[0].vertices);
  Mesh mesh{
      .surfaces = {displaced_surface(std::span(flat.surfaces[0].vertices).first<4>(), hills)}};
  const std::array<vec3, 4> corners{{{4, 4, 0}, {24, 60, 0}, {40, 60, 0}, {60, 4, 0}}};
  add_overlays(mesh, std::array{overlay_of(corners, {0})});
  CHECK(area_of(mesh.surfaces.at(1), up) == Approx((56 + 16) * 56 / 2));
  CHECK(std::ranges::max(mesh.surfaces[1].vertices, {}, [](const Vertex& each) {
          return each.position.z;
        }).position.z > 4);
  for (const Vertex& vertex : mesh.surfaces[1].vertices) {
    const vec2 at = vertex.texture;
    const vec3 place =
        mix(mix(corners[0], corners[3], at.x), mix(corners[1], corners[2], at.x), at.y);
    CHECK(distance(vec2(place), vec2(vertex.position)) < 1e-2F);
  }
}

TEST_CASE(
    "decals: a decal stands upright on the walls within its reach, or follows their texture") {
  Mesh mesh;
  add_square(mesh, {}, up, -east);  // It faces -Y, and its texture lies on its side.
  add_square(mesh, {0, 8, 0}, up, -east);
  add_square(mesh, {-64, -64, 0}, east, north);
  const bool follows = GENERATE(false, true);
  add_decals(mesh, std::array{lightmap::Decal{"stain", {-32, -1, 8}, {12, 8}, follows}});
  REQUIRE(mesh.surfaces.size() == 4);
  CHECK(area_of(mesh.surfaces[3], -north) == Approx(12 * 8));
  for (const Vertex& vertex : mesh.surfaces[3].vertices) {
    const vec3 offset = vertex.position - vec3(-32, 0, 8);
    const vec2 along = follows ? vec2(offset.z, -offset.x) : vec2(offset.x, -offset.z);
    CHECK(distance(vertex.texture, along / vec2(12, 8) + 0.5F) < 1e-4F);
    CHECK(offset.y < 0);
  }
}

TEST_CASE("decals: shapes without area add nothing, and too much work is refused") {
  Mesh mesh;
  add_square(mesh, {}, east, north);
  add_overlays(mesh, std::array{overlay_of({}, {0}), overlay_of({vec3(NAN)}, {0})});
  add_decals(mesh, std::array{lightmap::Decal{"stain", {8, 8, 0}}});
  CHECK(mesh.surfaces.size() == 1);
  CHECK(mesh.materials.empty());
  mesh.surfaces[0].triangles.resize(1 << 16);
  const lightmap::Overlay overlay = overlay_of({}, std::vector<int>(129));
  CHECK(error_of([&] { add_overlays(mesh, std::array{overlay}); }).starts_with("limit"));
}

}  // namespace kiln::test
