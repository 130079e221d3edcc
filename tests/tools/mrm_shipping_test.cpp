#include "kiln/formats/gltf/glb.hpp"
#include "kiln/scene/pose.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/support/mesh_invariants.hpp"
#include "kiln/tests/support/models.hpp"
#include "kiln/tests/support/shipped.hpp"
#include "kiln/tests/support/surface_error.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using samples::character;
using samples::glb_of;
using scene::Scene;

int64_t version_of(ByteView file) {
  const gltf::GlbReader glb(file);
  return glb.item("meshes", 0).at("extensions").at("KILN_mrm").at("version").integer();
}

}  // namespace

TEST_CASE("mrm shipping: every level is the plain one, and the geomorphs still end on it") {
  const Sandbox box;
  box.write("in.glb", glb_of(character(2400)));
  const std::string geometry = GENERATE("quantized", "meshopt");
  box.must_run("kiln-mrm in.glb -o plain.glb && kiln-mrm in.glb -o out.glb --geometry " + geometry);
  CHECK(version_of(box.bytes("plain.glb")) == 1);
  CHECK(version_of(box.bytes("out.glb")) == (geometry == "meshopt" ? 2 : 1));
  const std::vector<BakedPart> plain = read_baked(box.bytes("plain.glb"));
  const std::vector<BakedPart> parts = read_baked(box.bytes("out.glb"));
  REQUIRE(parts.size() == plain.size());
  for (size_t i = 0; i < parts.size(); ++i) {
    CHECK(broken_invariants(parts[i]).empty());
    for (size_t level = 0; level < 10; level += 3) {
      CHECK(parts[i].levels[level].triangles() == plain[i].levels[level].triangles());
      CHECK(surface_error(draw(plain[i], level, 0.5F), draw(parts[i], level, 0.5F), 200).max <
            2e-3);
    }
  }
  CHECK(most_open_edges(parts) == 0);
  const auto levels = [&](const std::string& name) {
    const Outcome outcome = box.must_run("kiln-inspect --json --preview look.png " + name);
    return outcome.job().at("stats").at("parts").at(1).at("levels");
  };
  CHECK(levels("out.glb") == levels("plain.glb"));
}

TEST_CASE("mrm shipping: parts of unlike sizes that are baked apart meet to the bit") {
  const Sandbox box;
  const std::string options = GENERATE(" --geometry quantized", " --geometry meshopt");
  std::vector<BakedPart> parts;
  // The head's weights get 16 bits, and the others' 8.
  for (const std::string name : {"body", "head", "gloves", "boots"}) {
    box.write("in.glb", glb_of(character(2400, {name})));
    box.must_run(fmt::format("kiln-mrm in.glb -o out.glb --{}junctions all.json{}{}",
                             name == "body" ? "save-" : "", options,
                             name == "head" ? " --max-error 1e-6" : ""));
    std::ranges::move(read_baked(box.bytes("out.glb")), std::back_inserter(parts));
  }
  CHECK(most_open_edges(parts) == 0);
}

TEST_CASE("mrm shipping: one level alone is compressed too") {
  const Sandbox box;
  const Scene source = character(600);
  box.write("in.glb", glb_of(source));
  box.must_run("kiln-mrm in.glb -o out.glb --levels 1 --geometry meshopt && kiln-inspect out.glb");
  CHECK(posed_error(source, load_model(box / "out.glb").model) < 5e-4);
}

TEST_CASE("mrm shipping: the plain levels as files, or as siblings") {
  const Sandbox box;
  box.write("body.glb", glb_of(character(2400, {"body"})));
  box.write("head.glb", glb_of(character(2400, {"head"})));
  box.must_run("kiln-mrm body.glb -o a.glb --ratios 1,0.5,0.25 --save-junctions neck.json");
  // The levels are the junction file's.
  const std::string command = "kiln-mrm head.glb -o out/head.glb --junctions neck.json --json ";
  const Outcome outcome = box.must_run(command + "--lod-out out/h.glb --lod-layout files");
  CHECK(box.files("out") ==
        std::vector<std::string>{"h_LOD0.glb", "h_LOD1.glb", "h_LOD2.glb", "head.glb"});
  box.must_run(command + "--lod-out all.glb --lod-layout siblings --geometry meshopt");
  const Scene all = load_model(box / "all.glb").model;
  const Json levels = outcome.job().at("stats").at("parts").at(0).at("levels");
  for (size_t level = 0; level < 3; ++level) {
    const size_t triangles = levels.at(level).at("triangles").integer();
    const Scene one = load_model(box / fmt::format("out/h_LOD{}.glb", level)).model;
    CHECK(one.triangle_count() == triangles);
    const auto node =
        std::ranges::find(all.nodes, fmt::format("head_LOD{}", level), &scene::Node::name);
    REQUIRE(node != all.nodes.end());
    CHECK(all.nodes.at(node->parent).name == "head");
    CHECK(all.meshes.at(node->mesh).triangle_count() == triangles);
    const auto index = static_cast<uint32_t>(node - all.nodes.begin());
    CHECK(std::ranges::count(all.clips.at(1).channels, index, &scene::Channel::node) == 1);
  }
  CHECK(box.run("kiln-mrm head.glb -o b.glb --lod-layout files").status == 2);
}

TEST_CASE(
    "mrm shipping: real characters keep their invariants, and are smaller than their sources") {
  REQUIRE_CORPUS();
  const Sandbox box;
  for (const std::string name : {"models/Fox.glb", "models/Knight.glb", "models/CesiumMan.gltf",
                                 "models/makehuman_parts.glb", "ship/Mannequiny.glb"}) {
    CAPTURE(name);
    box.must_run(fmt::format("kiln-mrm \"$CORPUS/{}\" -o out.glb --profile web", name));
    CHECK(box.bytes("out.glb").size() < std::filesystem::file_size(corpus() / name));
    for (const BakedPart& part : read_baked(box.bytes("out.glb"))) {
      CHECK(broken_invariants(part).empty());
    }
  }
}

}  // namespace kiln::test
