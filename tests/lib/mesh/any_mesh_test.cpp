#include <cmath>
#include <glm/trigonometric.hpp>

#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/dice.hpp"
#include "kiln/tests/support/mesh_invariants.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/test.hpp"

// The invariants of levels and junctions, on meshes and options that the dice choose.
namespace kiln::test {
namespace {

using scene::Mesh;
using scene::Triangle;

constexpr int bones = 4;

vec3 any_vector(Dice& dice, float reach) {
  return {dice.number(-reach, reach), dice.number(-reach, reach), dice.number(-reach, reach)};
}

/// Smooth, and the same for all points at one place, so what is closed stays so.
std::function<vec3(vec3)> any_field(Dice& dice, float height) {
  const scene::mat4 waves{{any_vector(dice, 5), 0},
                          {any_vector(dice, 5), 0},
                          {any_vector(dice, 5), 0},
                          {any_vector(dice, 3), 0}};
  return [=](vec3 at) { return height * glm::sin(vec3(waves * scene::vec4(at, 1))); };
}

Mesh any_closed_mesh(Dice& dice) {
  const int columns = dice.integer(4, 18);
  Mesh made = dice.one_in(2) ? samples::sphere(columns, dice.integer(3, 12))
                             : samples::wreath(dice.integer(80, 400));
  const auto dents = any_field(dice, dice.number(0, 0.15F));
  for (size_t i = 0; i < made.points.size(); ++i) {
    scene::store(made.points[i], 0, made.points.position(i) + dents(made.points.position(i)));
    // Assimp turns V over, so only one for which 1 - V is exact comes back to the bit.
    float& v = made.points[i][made.points.format().uv(0) + 1];
    v = std::round(v * 4096) / 4096;
  }
  return dice.one_in(4) ? samples::flat_shaded(made) : made;
}

void maybe_rig(Dice& dice, Mesh& part) {
  if (dice.one_in(2)) {
    samples::add_skin(part, samples::chain_joints(bones), 4,
                      [field = any_field(dice, 1)](vec3 at, scene::SkinBlend& blend) {
                        blend.add(0, 0.1F);
                        for (int i = 0; i < 3; ++i) blend.add(i + 1, std::max(field(at)[i], 0.0F));
                      });
  }
  if (dice.one_in(2)) samples::add_target(part, "bulge", any_field(dice, 0.1F));
}

/// Holes, faces the wrong way round, and fins that make edges of three faces.
void spoil(Dice& dice, Mesh& part) {
  std::vector<Triangle>& triangles = part.primitives[0].triangles;
  std::erase_if(triangles, [&](const Triangle&) { return dice.one_in(25); });
  for (size_t i = 0, count = triangles.size(); i < count; ++i) {
    if (dice.one_in(25)) std::swap(triangles[i][0], triangles[i][1]);
    if (!dice.one_in(40)) continue;
    const uint32_t tip = part.points.append(part.points[triangles[i][2]]);
    scene::store(part.points[tip], 0, part.points.position(tip) + any_vector(dice, 0.3F));
    triangles.push_back({triangles[i][0], triangles[i][1], tip});
  }
  compact(part);
}

std::string any_levels(Dice& dice) {
  const int levels = dice.integer(2, 7);
  return fmt::format("--levels {} --min-ratio {}", levels, dice.pick({0.5, 0.2, 0.05, 0.001}));
}

}  // namespace

TEST_CASE("any mesh: level 0 is the source, and each level morphs into a smaller one") {
  for (const unsigned seed : seeds(30)) {
    Dice dice(seed);
    Mesh part = any_closed_mesh(dice);
    if (dice.one_in(2)) spoil(dice, part);
    maybe_rig(dice, part);
    const scene::Scene model = samples::model_of({part}, bones);
    CAPTURE(seed);
    const BakedPart baked = bake_levels(model, any_levels(dice)).at(0);
    CHECK(has_source(baked, model, 0, false));
    CHECK(std::ranges::is_sorted(baked.levels, std::greater(), &BakedPart::Level::triangles));
    CHECK(baked.levels.back().triangles() < baked.levels.front().triangles());
    CHECK(baked.levels.back().triangles() > 0);
  }
}

TEST_CASE("any mesh: a closed one that is cut in two stays closed in every level, blend and pose") {
  for (const unsigned seed : seeds(20)) {
    Dice dice(seed);
    Mesh whole = any_closed_mesh(dice);
    maybe_rig(dice, whole);
    const vec3 across = any_vector(dice, 1);
    std::vector<Mesh> halves{whole, whole};
    for (const bool is_front : {false, true}) {
      Mesh& half = halves[is_front ? 1 : 0];
      half.name = is_front ? "front" : "back";
      std::erase_if(half.primitives[0].triangles, [&](const Triangle& triangle) {
        const auto [a, b, c] = whole.points.corners(triangle);
        return (dot(a + b + c, across) > 0) != is_front;
      });
      compact(half);
    }
    CAPTURE(seed);
    CHECK(most_open_edges(bake_levels(samples::model_of(halves, bones), any_levels(dice))) == 0);
  }
}

}  // namespace kiln::test
