#include <cmath>
#include <glm/gtc/matrix_transform.hpp>

#include "kiln/mesh/crowd/hull.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/mesh_invariants.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/outline.hpp"
#include "kiln/tests/support/surface_error.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using scene::mat4;
using scene::vec3;

scene::Mesh ball(vec3 center, vec3 radii) {
  scene::Mesh mesh = samples::sphere(10, 6);
  transform(mesh, scale(translate(mat4(1), center), radii));
  return mesh;
}

/// The sample character's skeleton and clips, on a doll of 47 rigid beads that overlap.
scene::Scene doll() {
  scene::Scene model = samples::character(600);
  const std::vector<scene::Joint> joints = model.meshes[0].joints;
  std::vector<scene::Mesh> beads;
  const auto string_beads = [&](uint32_t joint, vec3 from, vec3 to, int count, vec3 radii) {
    for (int i = 0; i < count; ++i) {
      beads.push_back(
          ball(mix(from, to, (static_cast<float>(i) + 0.5F) / static_cast<float>(count)), radii));
      samples::add_skin(beads.back(), joints, 1,
                        [&](vec3, scene::SkinBlend& blend) { blend.add(joint, 1); });
    }
  };
  string_beads(0, {0, 0.88F, 0}, {0, 1.2F, 0}, 3, {0.16F, 0.1F, 0.11F});
  string_beads(1, {0, 1.2F, 0}, {0, 1.48F, 0}, 3, {0.19F, 0.1F, 0.12F});
  string_beads(2, {0, 1.5F, 0}, {0, 1.76F, 0}, 1, {0.11F, 0.15F, 0.12F});
  for (const auto& [first, x] : {std::pair(3U, 1.0F), {9U, -1.0F}}) {
    string_beads(first, {0.2F * x, 1.44F, 0}, {0.28F * x, 1.12F, 0}, 4, {0.05F, 0.07F, 0.05F});
    string_beads(first + 1, {0.28F * x, 1.12F, 0}, {0.3F * x, 0.92F, 0}, 3, {0.04F, 0.06F, 0.04F});
    string_beads(first + 2, {0.3F * x, 0.92F, 0}, {0.31F * x, 0.76F, 0}, 3, vec3(0.04F));
    string_beads(first + 3, {0.1F * x, 0.9F, 0}, {0.11F * x, 0.5F, 0}, 4, {0.075F, 0.1F, 0.075F});
    string_beads(first + 4, {0.11F * x, 0.5F, 0}, {0.11F * x, 0.1F, 0}, 4, {0.06F, 0.09F, 0.06F});
    string_beads(first + 5, {0.11F * x, 0.05F, -0.05F}, {0.11F * x, 0.05F, 0.17F}, 2,
                 {0.05F, 0.05F, 0.08F});
  }
  for (const scene::Mesh& bead : std::span(beads).subspan(1)) samples::append(beads[0], bead);
  model.meshes = {beads[0]};
  for (scene::Node& node : model.nodes) node.mesh = node.mesh == 0 ? 0 : scene::none;
  for (scene::Clip& clip : model.clips) {
    std::erase_if(clip.channels, [](const scene::Channel& channel) {
      return channel.property == scene::Property::weights;
    });
  }
  return model;
}

mesh::Figure figure_of(const scene::Scene& model) {
  return mesh::join_pieces(model, mesh::pieces_of(model));
}

/// Euler's characteristic of a closed mesh: 2 for each piece, less 2 for each handle.
int characteristic(const mesh::Solid& solid, const scene::Mesh& source) {
  const scene::Mesh hull = hull_of(solid, source, 2000);
  CHECK(open_edges(triangles_of({hull})) == 0);
  return static_cast<int>(hull.points.size()) - static_cast<int>(hull.triangle_count() / 2);
}

}  // namespace

TEST_CASE("crowd: a doll of many shells keeps its limbs, and too few triangles get a warning") {
  const Sandbox box;
  const scene::Scene source = doll();
  box.write("in.glb", samples::glb_of(source));
  const Outcome outcome = box.must_run("kiln-crowd in.glb -o far.glb --json");
  const Outline outline = measure_outline(source, load_crowd(box / "far.glb"));
  CHECK(outline.iou >= 0.85);
  CHECK(outline.lost <= 0.001);
  CHECK(outcome.job().at("stats").at("outline").at("iou").number() ==
        Approx(outline.iou).margin(0.03));
  CHECK_FALSE(contains(outcome.out, "outline poorly"));

  const Outcome poor = box.must_run("kiln-crowd in.glb -o far.glb --triangles 8 --json");
  CHECK(contains(poor.out, "outline poorly"));
  CHECK(poor.job().at("stats").at("outline").at("lost").number() > 0.01);
  CHECK(measure_outline(source, load_crowd(box / "far.glb")).lost > 0.01);
}

TEST_CASE("crowd: a hull is closed, faces outwards, and loses its handles") {
  const scene::Mesh ring = figure_of(samples::model_of({samples::wreath(2000)})).mesh;
  mesh::Solid solid(ring);
  CHECK(characteristic(solid, ring) <= 0);
  solid.cut_handles();
  CHECK(characteristic(solid, ring) == 2);

  // A hole does not let the outside in.
  scene::Mesh pot = samples::sphere(32, 16);
  std::erase_if(pot.primitives[0].triangles, [&](const scene::Triangle& triangle) {
    return pot.points.position(triangle[0]).y > 0.95F;
  });
  pot = figure_of(samples::model_of({pot})).mesh;
  double volume = 0;
  for (const auto& [a, b, c] : triangles_of({hull_of(mesh::Solid(pot), pot, 2000)}))
    volume += dot(a, cross(b, c)) / 6;
  CHECK(volume == Approx(4.19).epsilon(0.08));
}

TEST_CASE("crowd: a hull parts legs that touch only at rest") {
  const scene::Scene model = samples::model_of(
      {ball({-0.28F, 0, 0}, {0.3F, 1, 0.3F}), ball({0.28F, 0, 0}, {0.3F, 1, 0.3F})});
  const scene::Mesh legs = figure_of(model).mesh;
  mesh::Solid solid(legs);
  const mat4 stride = translate(mat4(1), vec3(0, 0, 1));
  CHECK_FALSE(solid.part_limbs(legs, std::vector<scene::SkinMatrices>{{stride, stride}}));
  CHECK(characteristic(solid, legs) == 2);
  CHECK(solid.part_limbs(legs, std::vector<scene::SkinMatrices>{{mat4(1), stride}}));
  solid.cut_handles();
  CHECK(characteristic(solid, legs) >= 4);
}

TEST_CASE("crowd: colours meet at an edge, with no blend and no crease") {
  const Sandbox box;
  box.write("in.glb", samples::glb_of(samples::character(GENERATE(1600, 2400, 3000))));
  box.must_run("kiln-crowd in.glb -o far.glb");
  const mesh::Crowd crowd = load_crowd(box / "far.glb");
  // The trousers are sRGB (48, 84, 160), and nothing else is bluer than it is red.
  const auto is_trousers = [&](uint32_t vertex) {
    return distance(crowd.colors[vertex], vec3(0.0296F, 0.0887F, 0.3515F)) < 0.05F;
  };
  const scene::Points points = crowd.frame_mesh(crowd.clips[1], 0).points;
  double pure = 0;
  double blended = 0;
  for (const scene::Triangle& triangle : crowd.triangles) {
    const auto count = std::ranges::count_if(triangle, is_trousers);
    if (count > 0)
      (count == 3 ? pure : blended) += length(scene::area_normal(points.corners(triangle)));
  }
  CHECK(blended < 0.1 * pure);
  size_t twins = 0;
  for (size_t a = 0; a < points.size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      if (points.position(a) != points.position(b)) continue;
      ++twins;
      CHECK(crowd.frames[a].normal == crowd.frames[b].normal);
    }
  }
  CHECK(twins > 0);
}

TEST_CASE("crowd: a flat card stays flat and whole, and an open shell stays one sheet") {
  const Sandbox box;
  const bool is_flat = GENERATE(true, false);
  const scene::Scene source = samples::model_of({samples::terrain(20, 0, [&](float x, float z) {
    return is_flat ? 0 : 0.2F * std::sin(3 * x) * std::sin(3 * z);
  })});
  box.write("in.glb", samples::glb_of(source));
  CHECK_FALSE(contains(box.must_run("kiln-crowd in.glb -o far.glb").err, "outline"));
  const std::vector<Corners> baked = draw(load_crowd(box / "far.glb"), 0, 0);
  CHECK(surface_error(triangles_of(source.meshes), baked, 2000).max < (is_flat ? 1e-4 : 0.01));
  for (const Corners& at : baked) CHECK(scene::area_normal(at).y > 0);
}

TEST_CASE("real models: crowds keep their outline") {
  REQUIRE_CORPUS();
  // Each with the IoU that reducing its shells one by one gives, or that a plain hull does.
  const std::vector<std::pair<std::string, double>> models{
      {"ship/Mannequiny.glb", 0.816},        {"models/Knight.glb", 0.865},
      {"models/robot.glb", 0.845},           {"models/CesiumMan.gltf", 0.871},
      {"models/makehuman_parts.glb", 0.864}, {"models/Fox.glb", 0.883}};
  double mean = 0;
  for (const auto& [name, least] : models) {
    CAPTURE(name);
    const Sandbox box;
    box.must_run("kiln-crowd -o far.glb $CORPUS/" + name);
    const Outline outline =
        measure_outline(load_model(corpus() / name).model, load_crowd(box / "far.glb"));
    CHECK(outline.iou >= least);
    CHECK(outline.lost <= 0.0035);
    mean += outline.iou / static_cast<double>(models.size());
  }
  CHECK(mean >= 0.89);
}

}  // namespace kiln::test
