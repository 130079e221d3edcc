#include <cmath>

#include "kiln/formats/gltf/mrm_file.hpp"
#include "kiln/mesh/reduce_scene.hpp"
#include "kiln/scene/pose.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/picture_error.hpp"
#include "kiln/tests/support/test.hpp"

// What a model looks like when few triangles are left: its limbs, and the borders of its colours.
namespace kiln::test {
namespace {

using scene::Mesh;
using scene::Paints;
using scene::Scene;

/// `shown` paints the pictures, and `known` is what the reduction is told.
PictureError error_at(Scene model, double ratio, const Paints& shown, const Paints& known) {
  const Painted source{posed_meshes(model, rest_pose(model)), shown};
  mesh::reduce_scene(model, ratio, known);
  return picture_error(source, {posed_meshes(model, rest_pose(model)), shown});
}

Mesh egg(int sides, vec3 center, vec3 radii) {
  Mesh piece = samples::sphere(sides, sides);
  transform(piece, scene::Transform{.translation = center, .scale = radii}.matrix());
  return piece;
}

/// A trunk and two arms of loose pieces, with three joints to each finger.
Mesh puppet() {
  Mesh whole = egg(24, vec3(0), vec3(0.2F, 0.5F, 0.15F));
  samples::append(whole, egg(16, vec3(0, 0.6F, 0), vec3(0.12F)));
  for (const float side : {-1.0F, 1.0F}) {
    samples::append(whole, egg(16, vec3(0.1F * side, -0.8F, 0), vec3(0.09F, 0.45F, 0.09F)));
    for (const float x : {0.28F, 0.54F})
      samples::append(whole, egg(12, vec3(x * side, 0.3F, 0), vec3(0.15F, 0.035F, 0.035F)));
    for (int piece = 0; piece < 20; ++piece) {
      const int column = piece / 4;
      const vec3 place(side * (0.7F + 0.035F * column), 0.27F + 0.022F * (piece % 4), 0);
      samples::append(whole, egg(6, place, vec3(0.02F, 0.01F, 0.01F)));
    }
  }
  return whole;
}

/// Dark where u is under a half, and light beyond.
scene::Paint two_tones() {
  Image image(1024, 1, {Channels::rgba});
  for (int x = 0; x < 1024; ++x) {
    std::fill_n(image.texel(x, 0), 3, x < 512 ? 30 : 230);
    image.texel(x, 0)[3] = 255;
  }
  return {.texture = std::make_shared<Image>(std::move(image))};
}

vec3 on_barrel(float u, float height) {
  const float angle = 6.2831853F * glm::fract(u);
  const float radius = 0.5F + 0.1F * std::sin(7 * height) + 0.03F * std::sin(5 * angle);
  return {radius * std::sin(angle), 2 * height, radius * std::cos(angle)};
}

float wave(float u) { return 0.04F * std::sin(3 * 6.2831853F * glm::fract(u)); }

void set_u(Mesh& mesh, const std::function<float(scene::vec2)>& u_of) {
  const size_t at = mesh.points.format().uv(0);
  for (size_t i = 0; i < mesh.points.size(); ++i)
    scene::store(mesh.points[i], at,
                 scene::vec2(u_of(scene::load<scene::vec2>(mesh.points[i], at)), 0));
  mesh.primitives[0].material = 0;
}

}  // namespace

TEST_CASE("last looks: a puppet of many shells keeps its arms and hands") {
  for (const double ratio : {0.03, 0.015}) {
    CAPTURE(ratio);
    CHECK(error_at(samples::model_of({puppet()}), ratio, {}, {}).lost < 0.001);
  }
}

TEST_CASE("last looks: a belt that has its own swatch of a palette keeps its course") {
  const std::array<float, 4> heights{0, 0.42F, 0.58F, 1};
  Mesh barrel;
  for (int band = 0; band < 3; ++band) {
    Mesh piece = samples::patch(48, 8, [&](float u, float v) {
      return on_barrel(u, std::lerp(heights[band], heights[band + 1], v) + wave(u));
    });
    set_u(piece, [&](scene::vec2) { return band == 1 ? 0.25F : 0.75F; });
    if (band == 0) barrel = piece;
    if (band > 0) samples::append(barrel, piece);
  }
  const Paints paints{two_tones()};
  const Scene model = samples::model_of({barrel});
  CHECK(error_at(model, 0.08, paints, paints).miscolored <
        0.6 * error_at(model, 0.08, paints, {}).miscolored);
}

TEST_CASE("last looks: an edge within a tiny island of a palette keeps its course") {
  Mesh barrel = samples::patch(48, 25, [](float u, float v) { return on_barrel(u, v); });
  set_u(barrel, [](scene::vec2 uv) { return 0.5F + 0.02F * (uv.y - 0.5F + wave(3 * uv.x)); });
  const Paints paints{two_tones()};
  const Scene model = samples::model_of({barrel});
  CHECK(error_at(model, 0.1, paints, paints).miscolored <
        0.7 * error_at(model, 0.1, paints, {}).miscolored);
}

TEST_CASE("real models: the last levels keep their limbs and their colours") {
  REQUIRE_CORPUS();
  const auto errors_of = [](const std::string& file, const std::string& ratios) {
    const Sandbox box;
    box.must_run(fmt::format("kiln-mrm \"$CORPUS/{}\" -o out.glb --ratios {}", file, ratios));
    const Bytes bytes = box.bytes("out.glb");
    std::vector<Painted> levels;
    for (const size_t level : {0, 1, 2}) {
      box.write("level.glb", gltf::select_level(gltf::GlbReader(bytes), level));
      const Scene model = load_model(box / "level.glb").model;
      Warnings warnings;
      levels.push_back({posed_meshes(model, rest_pose(model)), read_paints(model, warnings)});
    }
    return std::array{picture_error(levels[0], levels[1]), picture_error(levels[0], levels[2])};
  };
  for (const PictureError& error : errors_of("ship/Mannequiny.glb", "1,0.03,0.007"))
    CHECK(error.lost < 0.0035);
  const auto knight = errors_of("models/Knight.glb", "1,0.2,0.1");
  CHECK(knight[0].miscolored < 0.06);
  CHECK(knight[1].miscolored < 0.125);
}

}  // namespace kiln::test
