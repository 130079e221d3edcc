#include <cmath>

#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/mesh_invariants.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/surface_error.hpp"
#include "kiln/tests/support/test.hpp"

// Meshes as artists and exporters leave them must reduce about as well as tidy ones.
namespace kiln::test {
namespace {

using samples::model_of;
using scene::Mesh;
using scene::Triangle;

Mesh hills() {
  return samples::terrain(
      20, 0, [](float x, float z) { return 0.1F * std::sin(6 * x) * std::sin(5 * z); });
}

/// At the last level, which must have its count.
double largest_error(const Mesh& source) {
  const BakedPart part = bake_levels(model_of({source})).at(0);
  CHECK(missed_targets(part) == 0);
  return surface_error(draw(part, 0, 0), draw(part, 9, 0), 3000).max;
}

/// Flat-shaded, with each face moved by up to `gap`.
Mesh cracked(const Mesh& whole, float gap) {
  Mesh soup = samples::flat_shaded(whole);
  for (size_t i = 0; i < soup.points.size(); ++i) {
    soup.points[i][i / 3 % 3] += gap * std::sin(static_cast<float>(i));
  }
  return soup;
}

}  // namespace

TEST_CASE("untidy meshes: a sheet with a back keeps its outline") {
  Mesh back = hills();
  for (size_t i = 0; i < back.points.size(); ++i) {
    const size_t normal = back.points.format().normal();
    scene::store(back.points[i], normal, -scene::load(back.points[i], normal));
  }
  std::vector<Triangle>& triangles = back.primitives[0].triangles;
  const bool has_other_diagonals = GENERATE(false, true);
  for (size_t i = 0; i < triangles.size(); i += 2) {
    const auto [a, b, c] = triangles[i];
    const uint32_t d = triangles[i + 1][2];
    REQUIRE(triangles[i + 1] == Triangle{a, c, d});
    triangles[i] = {b, a, has_other_diagonals ? d : c};
    triangles[i + 1] = {d, c, has_other_diagonals ? b : a};
  }
  Mesh sheet = hills();
  samples::append(sheet, back);
  CHECK(largest_error(sheet) < 2 * largest_error(hills()));
}

TEST_CASE("untidy meshes: a thin closed plate keeps its rim") {
  Mesh lens = samples::patch(40, 20, [](float u, float v) {
    const float angle = 6.2831853F * glm::fract(u);
    const float radius = 1 - std::abs(2 * v - 1);
    return vec3(radius * std::sin(angle), 1e-4F * (v - 0.5F), radius * std::cos(angle));
  });
  lens.points = reformatted(lens.points, {});
  // Its 152 triangles are more than the 40 corners of the rim need.
  CHECK(largest_error(lens) < 1e-3);
}

TEST_CASE("untidy meshes: faces that are wound the wrong way are no holes") {
  Mesh mixed = hills();
  std::vector<Triangle>& triangles = mixed.primitives[0].triangles;
  for (size_t i = 0; i < triangles.size(); i += 5) std::swap(triangles[i][0], triangles[i][1]);
  CHECK(largest_error(mixed) < 3 * largest_error(hills()));
}

TEST_CASE("untidy meshes: cracks from rounding close after the source") {
  const scene::Scene soup = model_of({cracked(samples::sphere(20, 8), 1e-6F)});
  const BakedPart part = bake_levels(soup).at(0);
  CHECK(has_source(part, soup, 0, false));
  CHECK(open_edges(draw(part, 0, 0)) > 500);
  CHECK(missed_targets(part) == 0);
  for (size_t level = 1; level < 10; ++level) CHECK(open_edges(draw(part, level, 0.5F)) == 0);
}

TEST_CASE("untidy meshes: a crack that runs into a junction does not undo it") {
  std::vector<Mesh> halves;
  for (const float bottom : {0.0F, 0.5F}) {
    halves.push_back(samples::patch(24, 8, [&](float u, float v) {
      // Only the upper half wraps round exactly.
      const float angle = 6.283186F * (bottom > 0 ? glm::fract(u) : u);
      const float height = bottom + v / 2;
      const float radius = height > 0 && height < 1 ? std::sin(3.1415927F * height) : 0;
      return vec3(radius * std::sin(angle), -std::cos(3.1415927F * height),
                  radius * std::cos(angle));
    }));
  }
  const std::vector<BakedPart> parts = bake_levels(model_of(halves));
  for (size_t level = 1; level < 10; ++level) {
    std::vector<Corners> both = draw(parts[0], level, 0.5F);
    std::ranges::copy(draw(parts[1], level, 0.5F), std::back_inserter(both));
    CHECK(open_edges(both) == 0);
  }
}

TEST_CASE("untidy meshes: neither a gap nor a thin wire is taken for a crack") {
  const BakedPart plates = bake_levels(model_of({cracked(samples::sphere(16, 11), 1e-3F)})).at(0);
  CHECK(open_edges(draw(plates, 1, 0)) == 3 * plates.levels[1].triangles());
  const Mesh wire = samples::patch(1, 100, [](float u, float v) { return vec3(1e-6F * u, v, 0); });
  CHECK(bake_levels(model_of({wire}), "--ratios 1,0.9").at(0).levels[1].triangles() >= 178);
}

}  // namespace kiln::test
