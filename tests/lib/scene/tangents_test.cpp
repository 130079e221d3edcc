#include "kiln/scene/tangents.hpp"

#include <glm/gtc/matrix_transform.hpp>

#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/dice.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using scene::load, scene::mat4, scene::Mesh, scene::Triangle, scene::vec2, scene::vec3, scene::vec4;

struct FlatPoint {
  vec2 position;
  vec2 uv;
};

/// In the XY plane, facing +Z.
Mesh flat_mesh(const std::vector<FlatPoint>& points, std::vector<Triangle> triangles) {
  const scene::PointFormat format{.uv_sets = 1};
  Mesh mesh{.points = scene::Points(format, points.size())};
  for (size_t i = 0; i < points.size(); ++i) {
    scene::store(mesh.points[i], 0, points[i].position);
    scene::store(mesh.points[i], format.normal(), vec3(0, 0, 1));
    scene::store(mesh.points[i], format.uv(0), points[i].uv);
  }
  mesh.primitives.push_back({.triangles = std::move(triangles)});
  return mesh;
}

/// Two triangles on an upright edge. The image is upright on the right one, and mirrored on the
/// left.
Mesh butterfly() {
  return flat_mesh({{{0, 0}, {0, 1}}, {{0, 1}, {0, 0}}, {{1, 0}, {1, 1}}, {{-1, 0}, {1, 1}}},
                   {{0, 2, 1}, {0, 1, 3}});
}

Mesh with_tangents(Mesh mesh, const std::vector<int>& uv_sets = {0}) {
  scene::make_tangents(mesh, uv_sets);
  return mesh;
}

std::vector<vec4> corner_tangents(const Mesh& mesh) {
  std::vector<vec4> tangents;
  for (const Triangle& triangle : mesh.triangles()) {
    for (const uint32_t point : triangle) {
      tangents.push_back(load<vec4>(mesh.points[point], mesh.points.format().tangent()));
    }
  }
  return tangents;
}

/// The share of corners whose tangents are within `tolerance` of each other.
double agreement(const Mesh& a, const Mesh& b, float tolerance = 1e-4F) {
  const std::vector<vec4> ours = corner_tangents(a);
  const std::vector<vec4> theirs = corner_tangents(b);
  REQUIRE(ours.size() == theirs.size());
  double near = 0;
  for (size_t i = 0; i < ours.size(); ++i)
    near += distance(ours[i], theirs[i]) <= tolerance ? 1 : 0;
  return near / static_cast<double>(ours.size());
}

const vec4 upright(1, 0, 0, 1);
const vec4 mirrored(-1, 0, 0, -1);

TEST_CASE("tangents follow U, and points split only where the image is mirrored") {
  const Mesh mesh = with_tangents(butterfly());
  CHECK(corner_tangents(mesh) ==
        std::vector{upright, upright, upright, mirrored, mirrored, mirrored});
  CHECK(mesh.points.size() == 6);

  const Mesh hills = samples::terrain(9, 0, [](float x, float z) { return x * x - x * z; });
  CHECK(with_tangents(hills).points.size() == hills.points.size());
}

TEST_CASE("tangents of faces are weighted by their angles") {
  // U runs along X on a corner of 90 degrees, and along the diagonal on one of 45.
  const Mesh mesh = with_tangents(
      flat_mesh({{{0, 0}, {0, 0}}, {{5, 0}, {5, 0}}, {{0, 1}, {0, -1}}, {{-1, 1}, {-1, -2}}},
                {{0, 1, 2}, {0, 2, 3}}));
  const vec3 expected = normalize(2.0F * vec3(1, 0, 0) + normalize(vec3(1, 1, 0)));
  CHECK(distance(corner_tangents(mesh)[0], vec4(expected, 1)) < 1e-6F);
}

TEST_CASE("tangents are not shared by triangles that only touch") {
  const Mesh mesh = with_tangents(flat_mesh({{{0, 0}, {0, 0}},
                                             {{1, 0}, {1, 0}},
                                             {{0, 1}, {0, -1}},
                                             {{-1, 0}, {1, 0}},
                                             {{0, -1}, {0, -1}}},
                                            {{0, 1, 2}, {0, 3, 4}}));
  CHECK(corner_tangents(mesh)[0] == upright);
  CHECK(corner_tangents(mesh)[3] == vec4(-1, 0, 0, 1));
}

TEST_CASE("tangents of triangles without area are their neighbours'") {
  Mesh mesh = flat_mesh({{{0, 0}, {1, 1}}, {{1, 0}, {0, 1}}, {{0, 1}, {1, 0}}, {{-1, 0}, {1, 1}}},
                        {{0, 0, 1}, {0, 2, 3}, {0, 1, 2}});
  const std::vector<vec4> tangents = corner_tangents(with_tangents(mesh));
  for (const int corner : {0, 1, 2, 3, 4, 6, 7, 8}) CHECK(tangents[corner] == mirrored);
  CHECK(with_tangents(mesh).points.size() == 4);
}

TEST_CASE("tangents turn with the mesh, and do not depend on its indexing or its UVs' scale") {
  const Mesh ring = samples::wreath(600);
  const mat4 turn = scale(rotate(mat4(1), 0.7F, vec3(1, 2, 3)), vec3(3));
  Mesh before = ring;
  Mesh after = with_tangents(ring);
  scene::transform(before, turn);
  scene::transform(after, turn);
  CHECK(agreement(with_tangents(before), after) == 1);

  Mesh loose = ring;
  for (Triangle& triangle : loose.primitives[0].triangles) {
    for (uint32_t& point : triangle) {
      point = loose.points.append(ring.points[point]);
      const size_t at = ring.points.format().uv(0);
      scene::store(loose.points[point], at, load<vec2>(loose.points[point], at) / 1048576.0F);
    }
  }
  CHECK(agreement(with_tangents(loose), with_tangents(ring)) == 1);
}

TEST_CASE("tangents of any soup are unit vectors across the normal, and change nothing else") {
  for (const unsigned seed : seeds(200)) {
    CAPTURE(seed);
    Dice dice(seed);
    const scene::PointFormat format{.targets = 1, .uv_sets = 1, .normal_offsets = true};
    Mesh soup{.points = scene::Points(format, 7)};
    for (float& value : soup.points.values()) value = static_cast<float>(dice.integer(-1, 1));
    soup.primitives.push_back({.triangles = std::vector<Triangle>(30)});
    for (Triangle& triangle : soup.primitives[0].triangles) {
      for (uint32_t& point : triangle) point = dice.integer(0, 6);
    }
    const Mesh mesh = with_tangents(soup);
    const scene::Points plain = reformatted(mesh.points, format);
    const std::vector<vec4> tangents = corner_tangents(mesh);
    for (size_t corner = 0; corner < tangents.size(); ++corner) {
      const auto row = plain[mesh.primitives[0].triangles[corner / 3][corner % 3]];
      REQUIRE(std::ranges::equal(
          row, soup.points[soup.primitives[0].triangles[corner / 3][corner % 3]]));
      REQUIRE(length(vec3(tangents[corner])) == Approx(1));
      REQUIRE(std::abs(dot(vec3(tangents[corner]), load(row, format.normal()))) < 1e-6F);
      REQUIRE(std::abs(tangents[corner].w) == 1);
    }
    CHECK(with_tangents(mesh).points.size() == mesh.points.size());
  }
}

TEST_CASE("tangents are made only for the primitives that ask, from their own UV set") {
  Mesh mesh = butterfly();
  mesh.primitives = {{.material = 0, .triangles = {{0, 2, 1}}},
                     {.material = 1, .triangles = {{0, 1, 3}}}};
  CHECK_FALSE(with_tangents(mesh, {-1, 1}).points.format().tangents);

  const Mesh half = with_tangents(mesh, {-1, 0});
  CHECK_FALSE(half.primitives[0].attributes.tangents);
  CHECK(half.primitives[1].attributes.tangents);
  CHECK(half.points.size() == 4);
  CHECK(corner_tangents(with_tangents(half, {0, -1})) ==
        corner_tangents(with_tangents(butterfly())));

  const scene::PointFormat two{.uv_sets = 2};
  mesh.points = reformatted(mesh.points, two);
  for (size_t i = 0; i < mesh.points.size(); ++i) {
    scene::store(mesh.points[i], two.uv(1), vec2(mesh.points[i][1], mesh.points[i][0]));
  }
  CHECK(corner_tangents(with_tangents(mesh, {0, 1})).back() == vec4(0, 1, 0, 1));
}

}  // namespace
}  // namespace kiln::test
