#include <cmath>

#include "kiln/mesh/reduce_scene.hpp"
#include "kiln/scene/pose.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/mesh_invariants.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/surface_error.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using samples::model_of;
using scene::Scene;

std::vector<Corners> at_rest(const Scene& model) {
  return triangles_of(posed_meshes(model, rest_pose(model)));
}

/// The same ball twice. The second's node makes it a quarter as large.
Scene two_balls() {
  Scene model = model_of({samples::sphere(32, 17), samples::sphere(32, 17)});
  model.nodes[2].transform = {.translation = vec3(2, 0, 0), .scale = vec3(0.25F)};
  return model;
}

/// A ball in halves, with origins of their own.
Scene two_halves() {
  std::vector<scene::Mesh> halves;
  for (const float half : {0.0F, 1.0F}) {
    halves.push_back(samples::patch(24, 8, [&](float u, float v) {
      const float angle = 6.2831853F * glm::fract(u);
      const float latitude = 3.1415927F * (half + v) / 2;
      const float radius = half + v == 2 ? 0 : std::sin(latitude);
      return vec3(radius * std::sin(angle), -std::cos(latitude) - 4 * half,
                  radius * std::cos(angle));
    }));
  }
  Scene model = model_of(halves);
  model.nodes[2].transform.translation.y = 4;
  return model;
}

}  // namespace

TEST_CASE("shared budget: triangles go to where the error in the scene is") {
  const std::vector<BakedPart> own = bake_levels(two_balls(), "--ratios 1,0.5,0.2");
  const std::vector<BakedPart> shared =
      bake_levels(two_balls(), "--ratios 1,0.5,0.2 --budget shared");
  CHECK(own[0].levels[2].triangles() == own[1].levels[2].triangles());
  const size_t large = shared[0].levels[2].triangles();
  const size_t small = shared[1].levels[2].triangles();
  CHECK(static_cast<double>(large + small) == Approx(0.2 * 2048).margin(2));
  // A ball's integral of the squared error goes by radius^4 / faces^2, so 4^(4/3) is the best
  // split.
  CHECK(large > 4 * small);
  CHECK(large < 9 * small);
}

TEST_CASE("shared budget: parts stay sealed and fit those that were baked on their own") {
  const Scene figure = samples::character(2400);
  std::vector<BakedPart> parts = bake_levels(figure, "--budget shared");
  CHECK(most_open_edges(parts) == 0);
  parts[0] = bake_levels(figure).at(0);
  CHECK(most_open_edges(parts) == 0);
}

TEST_CASE("shared budget: only the whole can miss its target") {
  const Sandbox box;
  box.write("in.glb", samples::glb_of(samples::character(2400)));
  const std::string bake = "kiln-mrm in.glb -o out.glb --budget shared --json --ratios ";
  CHECK(box.must_run(bake + "1,0.1").job().at("warnings").array().empty());
  const Json warnings = box.must_run(bake + "1,0.001").job().at("warnings");
  REQUIRE(warnings.array().size() == 1);
  CHECK(contains(warnings.at(0).string(), "at level 1, not 2: its junctions come first"));
}

TEST_CASE("reduce_scene: it meets the ratio as drawn and gives the error in the scene's units") {
  Scene model = two_balls();
  model.nodes[0].transform.scale = vec3(10);
  model.nodes[2].instances = {{}, {vec3(0, 3, 0)}, {vec3(0, 6, 0)}};
  const std::vector<Corners> source = at_rest(model);
  CHECK(mesh::reduce_scene(model, 1, {}) == 0);
  REQUIRE(model.triangle_count() == 4096);
  const float error = mesh::reduce_scene(model, 0.125, {});
  CHECK(static_cast<double>(model.triangle_count()) == Approx(512).margin(10));
  const SurfaceError sampled = surface_error(source, at_rest(model), 30000);
  CHECK(error == Approx(sampled.max * sampled.diagonal).epsilon(0.1));
}

TEST_CASE("reduce_scene: shared borders stay sealed and no node changes") {
  Scene figure = samples::character(2400);
  mesh::reduce_scene(figure, 0.15, {});
  CHECK(open_edges(triangles_of(posed_meshes(figure, pose_at(figure, figure.clips[1], 0.3)))) == 0);

  Scene ball = two_halves();
  mesh::reduce_scene(ball, 0.2, {});
  REQUIRE(ball.nodes.size() == 3);
  CHECK(ball.nodes[2].mesh == 1);
  std::vector<Corners> triangles = at_rest(ball);
  for (Corners& corners : triangles) {
    for (vec3& corner : corners) corner = round(corner * 1000.0F) + 0.0F;
  }
  CHECK(open_edges(triangles) == 0);
  CHECK(border_edges(ball.meshes[0]).size() == 14);
}

TEST_CASE("shared budget: the dents that a junction's schedule leaves are made narrow") {
  // Along a tube nothing is lost, so all error is the junction's.
  const auto tube = [](float bottom) {
    return samples::patch(16, 8, [&](float u, float v) {
      const float angle = 6.2831853F * glm::fract(u);
      return vec3(std::sin(angle), 4 * (bottom + v), std::cos(angle));
    });
  };
  Scene model = model_of({tube(0), tube(1)});
  const std::vector<Corners> source = at_rest(model);
  mesh::reduce_scene(model, 0.7, {});
  // Two of 16 vertices go. Each leaves a pyramid 0.076 deep, which over the two rows of faces
  // beside it would make an RMS error of 0.0039.
  const SurfaceError error = surface_error(source, at_rest(model), 30000);
  CHECK(error.rms * error.diagonal < 0.003);
}

}  // namespace kiln::test
