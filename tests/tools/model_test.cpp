#include <cmath>

#include "kiln/core/text.hpp"
#include "kiln/formats/gltf/members.hpp"
#include "kiln/scene/pose.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/gltf_files.hpp"
#include "kiln/tests/support/mesh_invariants.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/shipped.hpp"
#include "kiln/tests/support/surface_error.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using namespace scene;
using samples::glb_of;

struct Shipped {
  Bytes bytes;
  Json root;
  Scene model;
  Json stats;
  std::string warnings;

  const Json& attributes(size_t mesh = 0) const {
    return root.at("meshes").at(mesh).at("primitives").at(0).at("attributes");
  }
  const Json& accessor(std::string_view name, size_t mesh = 0) const {
    return root.at("accessors").at(attributes(mesh).at(name).integer());
  }
  size_t count(std::string_view array) const { return gltf::items_of(root, array).size(); }
  std::string required() const {
    return Json::array_of(gltf::items_of(root, "extensionsRequired")).dump();
  }
};

Shipped ship(ByteView source, const std::string& options = {}) {
  const Sandbox box;
  box.write("in.glb", source);
  const Json job = box.must_run("kiln-model in.glb -o out.glb --json " + options).job();
  const Bytes bytes = box.bytes("out.glb");
  return {bytes, gltf::GlbReader(bytes).root(), load_glb(bytes).model, job.at("stats"),
          job.at("warnings").dump()};
}

Shipped ship(const Scene& model, const std::string& options = {}) {
  return ship(glb_of(model), options);
}

/// A sphere whose material has the character's texture in that slot.
Scene textured_ball(Slot slot) {
  Scene model = samples::model_of({samples::sphere(24, 12)});
  model.pictures = samples::character(200).pictures;
  model.materials = {{.name = "skin", .textures = {{.slot = slot}}}};
  model.meshes[0].primitives[0].material = 0;
  return model;
}

float bumps(float x, float z) { return 0.05F * std::sin(9 * x) * std::cos(7 * z); }

std::vector<Corners> at_rest(const Scene& model) {
  return triangles_of(posed_meshes(model, rest_pose(model)));
}

}  // namespace

TEST_CASE("model: by default nothing is lost, and no extension is needed") {
  Scene source = samples::character(2400);
  source.nodes[1].passthrough.extras = Json::Object{{"socket", true}};
  const Shipped plain = ship(source);
  CHECK(plain.root.find("extensionsUsed") == nullptr);
  CHECK(plain.warnings == "[]");
  CHECK(posed_error(source, plain.model) < 1e-6);
  CHECK(plain.stats.at("error").number() == 0);
  CHECK((plain.model.materials == source.materials));
  REQUIRE(plain.model.nodes.size() == source.nodes.size());
  const auto socket = std::ranges::find(plain.model.nodes, source.nodes[1].name, &Node::name);
  CHECK(socket->passthrough.extras == source.nodes[1].passthrough.extras);
  const Json& indices = plain.root.at("meshes").at(0).at("primitives").at(0).at("indices");
  CHECK(plain.root.at("accessors").at(indices.integer()).at("componentType").integer() == 5123);
}

TEST_CASE("model: each geometry is smaller than the last, within the error that it reports") {
  const Scene source = samples::character(6000);
  size_t last = ship(source).stats.at("geometry").at("bytes").integer();
  for (const std::string geometry : {"quantized", "meshopt"}) {
    CAPTURE(geometry);
    const Shipped shipped = ship(source, "--geometry " + geometry);
    const Json& stats = shipped.stats;
    const size_t bytes = stats.at("geometry").at("bytes").integer();
    CHECK(bytes < last * 6 / 10);
    last = bytes;
    CHECK(contains(shipped.required(), "KHR_mesh_quantization"));
    CHECK(contains(shipped.required(), "EXT_meshopt_compression") == (geometry == "meshopt"));
    const double error = posed_error(source, shipped.model);
    CHECK(error > 1e-6);
    CHECK(error < 5e-4);
    CHECK(error < stats.at("relative_error").number());
    const CornerErrors corners = corner_errors(source, shipped.model, 2e-3F);
    CHECK(corners.degrees < 1.2F);
    CHECK(corners.uv <= 0.5F / 4095);
    CHECK(shipped.model.clips.at(1).duration() == source.clips.at(1).duration());
    constexpr size_t headers = 28;
    CHECK(std::cmp_equal(shipped.bytes.size(), headers + bytes + stats.at("json_bytes").integer() +
                                                   stats.at("animation").at("bytes").integer() +
                                                   stats.at("textures").at("bytes").integer()));
  }
  CHECK(ship(source, "--geometry quantized").accessor("POSITION").at("componentType") ==
        Json(5122));
}

TEST_CASE("model: --max-error is kept, however fine") {
  const Scene source = samples::character(2400);
  const std::string geometry = GENERATE("quantized", "meshopt");
  const Shipped fine = ship(source, "--max-error 2e-5 --geometry " + geometry);
  CHECK(fine.stats.at("relative_error").number() <= 2e-5);
  CHECK(posed_error(source, fine.model) <= 2e-5);
}

TEST_CASE("model: rigid parts keep their places and their nodes, at any scale and distance") {
  Scene source =
      samples::model_of({samples::wreath(600), samples::sphere(8, 6), samples::sphere(9, 5)});
  transform(source.meshes[0], Transform{{3000, 0, -20}}.matrix());
  source.nodes[1].transform = {{-3000, 0, 20}};
  source.nodes[2].transform = {.translation = {0, 2, 0}, .scale = {-3, 0.01F, 1}};
  for (size_t i = 1; i <= 3; ++i) source.nodes[i].name = fmt::format("part {}", i);
  source.nodes[3].instances = {{{1, 1, 1}, normalize(vec4(1, 2, 3, 4)), vec3(0.3F)}, {{-2, 0, 0}}};
  samples::add_target(source.meshes[1], "swell", [](vec3 at) { return at * 0.7F; });
  const Shipped shipped = ship(source, GENERATE("--geometry quantized", "--geometry meshopt"));
  CHECK(posed_error(source, shipped.model) < 5e-4);
  for (const Node& node : source.nodes) {
    const auto same = std::ranges::find(shipped.model.nodes, node.name, &Node::name);
    REQUIRE(same != shipped.model.nodes.end());
    CHECK((same->transform == node.transform));
  }
}

TEST_CASE("model: a border that meshes of unlike sizes share stays closed") {
  Mesh small = samples::terrain(16, 0, bumps);
  Mesh large = samples::terrain(16, 1, bumps);
  for (size_t i = 0; i < large.points.size(); ++i) {
    if (large.points[i][0] > 1.01F) large.points[i][0] *= 40;
  }
  const Scene source = samples::model_of({small, large});
  const Shipped shipped = ship(source, GENERATE("--geometry quantized", "--geometry meshopt"));
  CHECK(open_edges(at_rest(shipped.model)) == open_edges(at_rest(source)));
}

TEST_CASE("model: a small part of a large scene keeps its shape") {
  Scene source = samples::model_of({samples::wreath(600), samples::sphere(8, 6)});
  source.nodes[2].transform.translation.x = 1e4F;
  Scene shipped = ship(source, "--geometry meshopt").model;
  source.nodes[2].mesh = shipped.nodes[2].mesh = scene::none;
  CHECK(posed_error(source, shipped) < 1e-3);
}

TEST_CASE("model: equal meshes and materials are stored once, and other names share their data") {
  Scene source = textured_ball(Slot::base_color);
  const size_t alone = ship(source).bytes.size();
  source.materials.push_back(source.materials[0]);
  source.meshes.resize(3, source.meshes[0]);
  source.meshes[1].primitives[0].material = 1;
  source.meshes[0].name = source.meshes[1].name = "ball";
  source.meshes[2].name = "globe";
  source.nodes.push_back({.name = "second", .mesh = 1});
  source.nodes.push_back({.name = "third", .mesh = 2});
  const Shipped shipped = ship(source);
  CHECK(shipped.count("materials") == 1);
  CHECK(shipped.count("meshes") == 2);
  CHECK(shipped.model.meshes.at(1).name == "globe");
  CHECK(shipped.model.triangle_count() == source.triangle_count());
  CHECK(shipped.bytes.size() < alone + 400);
}

TEST_CASE("model: a morph target that moves few points is stored sparsely") {
  Scene source = samples::model_of({samples::sphere(40, 30)});
  const size_t without = ship(source).bytes.size();
  samples::add_target(source.meshes[0], "tip",
                      [](vec3 at) { return vec3(0, at.y > 0.98F ? 1 : 0, 0); });
  const Shipped shipped = ship(source);
  CHECK(shipped.bytes.size() < without + 4 * source.meshes[0].points.size());
  CHECK(posed_error(source, shipped.model) < 1e-6);
}

TEST_CASE("model: a primitive without normals stays flat") {
  const Bytes flat = triangle_glb([](gltf::GlbBuilder&, Json&) {});
  const Shipped shipped = ship(flat, GENERATE("", "--geometry meshopt"));
  CHECK(shipped.attributes().find("NORMAL") == nullptr);
  CHECK(shipped.warnings == "[]");
}

TEST_CASE("model: tangents are made for normal maps under plain geometry, or as asked") {
  const auto has_tangents = [](Slot slot, const std::string& options) {
    return ship(textured_ball(slot), options).attributes().find("TANGENT") != nullptr;
  };
  CHECK(has_tangents(Slot::normal, ""));
  CHECK_FALSE(has_tangents(Slot::base_color, ""));
  CHECK_FALSE(has_tangents(Slot::normal, "--no-tangents"));
  CHECK_FALSE(has_tangents(Slot::normal, "--geometry meshopt"));
  CHECK(has_tangents(Slot::normal, "--geometry meshopt --tangents"));
  CHECK(has_tangents(Slot::base_color, "--tangents"));
}

TEST_CASE("model: attributes that no material uses go only when quantizing, and with a warning") {
  const Scene source = samples::model_of({samples::sphere(8, 6)});
  CHECK(ship(source).attributes().find("TEXCOORD_0") != nullptr);
  const Shipped lean = ship(source, "--geometry meshopt");
  CHECK(lean.attributes().find("TEXCOORD_0") == nullptr);
  CHECK(contains(lean.warnings, "TEXCOORD_0"));
  const Shipped kept = ship(source, "--geometry meshopt --keep-attributes");
  CHECK(kept.attributes().find("TEXCOORD_0") != nullptr);
  CHECK(kept.warnings == "[]");
}

TEST_CASE("model: UVs that tile, or that a transform enlarges, keep their texels") {
  Scene source = textured_ball(Slot::base_color);
  const bool tiles = GENERATE(true, false);
  Points& points = source.meshes[0].points;
  for (size_t i = 0; i < points.size() && tiles; ++i) points[i][points.format().uv(0)] *= -37.3F;
  if (!tiles) source.materials[0].textures[0].transform.scale = vec2(8);
  const Shipped shipped = ship(source, GENERATE("--geometry quantized", "--geometry meshopt"));
  CHECK(corner_errors(source, shipped.model, 3e-3F).uv * (tiles ? 1 : 8) <= 0.5F / 4095);
}

TEST_CASE("model: dark vertex colours get the bits that they need") {
  Scene source = samples::model_of({samples::sphere(8, 6)});
  const float gray = GENERATE(0.001F, 0.5F);
  Points& points = source.meshes[0].points;
  points = reformatted(points, {.color_sets = 1});
  for (size_t i = 0; i < points.size(); ++i) store(points[i], points.format().color(0), vec3(gray));
  const Shipped shipped = ship(source, "--geometry meshopt");
  const Points& found = shipped.model.meshes[0].points;
  CHECK(found[0][found.format().color(0)] == Approx(gray).epsilon(0.01));
  CHECK(shipped.accessor("COLOR_0").at("componentType").integer() == (gray < 0.1F ? 5123 : 5121));
}

TEST_CASE("model: blended triangles keep their order") {
  Scene source = textured_ball(Slot::base_color);
  std::vector<Triangle>& triangles = source.meshes[0].primitives[0].triangles;
  std::ranges::sort(triangles, {}, [](const Triangle& each) { return each[0] * 7919 % 101; });
  CHECK((at_rest(ship(source).model) != at_rest(source)));
  source.materials[0].alpha_mode = AlphaMode::blend;
  CHECK((at_rest(ship(source).model) == at_rest(source)));
}

TEST_CASE("model: --simplify reduces it, and says how far it strays") {
  const Scene source = samples::character(6000);
  const Shipped shipped = ship(source, "--simplify 0.25");
  CHECK(static_cast<double>(shipped.model.triangle_count()) ==
        Approx(0.25 * source.triangle_count()).epsilon(0.03));
  CHECK(open_edges(at_rest(shipped.model)) == 0);
  CHECK(surface_error(at_rest(source), at_rest(shipped.model)).max ==
        Approx(shipped.stats.at("relative_error").number()).epsilon(0.3));
}

TEST_CASE("model: a profile picks the geometry unless that is given, and must exist") {
  const Scene source = samples::model_of({samples::wreath(600)});
  CHECK(contains(ship(source, "--profile web").required(), "EXT_meshopt_compression"));
  CHECK(ship(source, "--profile web --geometry plain").required() == "[]");
  CHECK(ship(source, "--profile desktop").required() == "[]");
  const Sandbox box;
  box.write("in.glb", glb_of(source));
  const Outcome typo = box.run("kiln-model in.glb -o out.glb --profile wbe");
  CHECK(typo.status == 2);
  CHECK(contains(typo.err, "web"));
}

TEST_CASE("model: real models are smaller than gltfpack's, and as true") {
  REQUIRE_CORPUS();
  const Sandbox box;
  const std::string table(text_of(read_bytes(corpus() / "ship/peers.tsv")));
  double plain = 0;
  double gzipped = 0;
  for (const std::string_view line : split(table, '\n')) {
    const std::vector<std::string_view> cells = split(line, '\t');
    if (cells.size() < 6 || cells[0] == "model") continue;
    const auto number = [&](size_t cell) { return std::stod(std::string(cells[cell])); };
    CAPTURE(cells[0]);
    box.must_run(fmt::format("kiln-model \"$CORPUS/{}\" -o out.glb --geometry meshopt", cells[0]));
    const Bytes bytes = without_images(box.bytes("out.glb"));
    plain += std::log(static_cast<double>(bytes.size()) / number(3));
    gzipped += std::log(static_cast<double>(gzipped_size(bytes)) / number(4));
    const Scene source = load_model(corpus() / cells[0]).model;
    const Scene shipped = load_model(box / "out.glb").model;
    CHECK(posed_error(source, shipped) <= std::max(5e-4, 2 * number(5)));
    const auto diagonal =
        static_cast<float>(surface_error(at_rest(source), at_rest(source), 1).diagonal);
    const CornerErrors corners = corner_errors(source, shipped, 1e-3F * diagonal);
    CHECK(corners.degrees < 1.2F);
    CHECK(corners.uv <= 0.5F / 4095);
    CHECK(shipped.nodes.size() == source.nodes.size());
    CHECK(shipped.clips.size() == source.clips.size());
  }
  CHECK(plain < 0);
  CHECK(gzipped < 0);
}

}  // namespace kiln::test
