#include <cmath>
#include <numbers>
#include <set>

#include "kiln/mesh/simplify/face_list.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/dice.hpp"
#include "kiln/tests/support/mesh_invariants.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/surface_error.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using samples::model_of;
using scene::Mesh;

/// Flat leaves of `cells` by `cells` quads round the Y axis. Each meets the others at the origin,
/// and with `has_spine` along one edge from there.
Mesh leaves(int count, int cells, bool has_spine) {
  Mesh whole;
  for (int i = 0; i < count; ++i) {
    const float angle = 2 * std::numbers::pi_v<float> * i / count;
    const Mesh leaf = samples::patch(cells, cells, [&](float u, float v) {
      const float out = has_spine && u == 0 && v * cells < 1.5F ? 0 : u + 0.2F * v;
      return vec3(out * std::cos(angle), v, out * std::sin(angle)) + 0.0F;
    });
    if (i == 0) whole = leaf;
    if (i > 0) samples::append(whole, leaf);
  }
  return whole;
}

}  // namespace

TEST_CASE("hubs: a cone of many segments loses its rim's vertices evenly") {
  constexpr int segments = 2000;
  Mesh cone = samples::patch(segments, 1, [](float u, float v) {
    const float angle = u < 1 ? 2 * std::numbers::pi_v<float> * u : 0;
    return vec3(v * std::cos(angle), 1 - v, v * std::sin(angle)) + 0.0F;
  });
  // Its UVs would make every edge a seam.
  cone.points = reformatted(cone.points, {});
  const BakedPart part = bake_levels(model_of({cone})).at(0);
  CHECK(part.levels.back().triangles() == Approx(segments / 10).epsilon(0.05));
  // The sagitta of a regular polygon with a quarter as many sides.
  CHECK(part.levels.back().error < 1 - std::cos(4 * std::numbers::pi / (segments / 10.0)));
}

TEST_CASE("hubs: leaves on one vertex or one edge go whole, and the hub keeps still") {
  const bool has_spine = GENERATE(false, true);
  const int cells = GENERATE(1, 2);
  CAPTURE(has_spine, cells);
  const BakedPart part =
      bake_levels(model_of({leaves(1000, cells, has_spine)}), "--ratios 1,0.5,0.08,0.02").at(0);
  CHECK(missed_targets(part, {1, 0.5, 0.08, 0.02}) == 0);
  const std::vector<Corners> level = draw(part, 2, 0);
  const auto is_at_hub = [](const Corners& at) { return std::ranges::count(at, vec3(0)) > 0; };
  CHECK(std::ranges::count_if(level, is_at_hub) > 128);
  CHECK(part.levels[2].error == Approx(largest_gap(draw(part, 0, 0), level, 2)).epsilon(0.1));
}

TEST_CASE("hubs: a sheet in many materials has none, and is reduced as well as in two") {
  const auto baked = [](uint32_t layers) {
    Mesh stack =
        samples::terrain(12, 0, [](float x, float z) { return 0.1F * std::sin(7 * x * z); });
    stack.primitives.resize(layers, stack.primitives[0]);
    for (uint32_t i = 0; i < layers; ++i) stack.primitives[i].material = i;
    scene::Scene model = model_of({stack});
    model.materials.resize(layers);
    return bake_levels(model, "--ratios 1,0.25").at(0);
  };
  const BakedPart many = baked(44);
  CHECK(missed_targets(many, {1, 0.25}) == 0);
  CHECK(many.levels[1].error < 2 * baked(2).levels[1].error);
}

TEST_CASE("hubs: a list of faces is a set at any size") {
  mesh::FaceList list;
  std::set<uint32_t> expected;
  Dice dice(1);
  for (const int adding : {90, 10, 90, 0}) {
    for (int step = 0; step < 5000; ++step) {
      const auto face = static_cast<uint32_t>(dice.integer(0, 600));
      if (dice.integer(0, 99) >= adding) {
        REQUIRE(list.remove(face) == (expected.erase(face) == 1));
      } else if (expected.insert(face).second) {
        list.add(face);
      }
    }
    CHECK(list.size() == expected.size());
    CHECK(std::set(list.begin(), list.end()) == expected);
  }
}

}  // namespace kiln::test
