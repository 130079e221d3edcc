#include "kiln/core/srgb.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/tests/samples/source_game.hpp"
#include "kiln/tests/samples/studio_models.hpp"
#include "kiln/tests/support/map_scene.hpp"
#include "kiln/tests/support/packs.hpp"
#include "kiln/tests/support/test.hpp"

// kiln-pack --target gltf on a Source map, whose light multiplies its textures in linear light.
namespace kiln::test {
namespace {

using namespace samples;
using glm::vec3;

void install_game(const Sandbox& box, const PackFiles& files = depot_game()) {
  for (const auto& [name, bytes] : files) box.write("mod/" + name, bytes);
}

LoadedMap convert_source(const Sandbox& box, const std::string& options = {}) {
  box.must_run("kiln-pack mod --target gltf -o out " + options);
  return LoadedMap(box / "out/mod/depot.glb");
}

vec3 lit(vec3 texel, vec3 light) {
  for (int c = 0; c < 3; ++c) {
    texel[c] = static_cast<float>(255 * linear_to_srgb(srgb_to_linear(texel[c] / 255) * light[c]));
  }
  return texel;
}

std::vector<const scene::Node*> nodes_with(const LoadedMap& map, std::string_view key) {
  std::vector<const scene::Node*> found;
  for (const scene::Node& node : map.model.nodes) {
    const Json& extras = node.passthrough.extras;
    if (extras.is_object() && extras.find(key) != nullptr) found.push_back(&node);
  }
  return found;
}

}  // namespace

TEST_CASE("pack scenes: Source's faces, overlays and props have their baked light") {
  const std::string options = GENERATE("", "--light lightmap");
  CAPTURE(options);
  const Sandbox box;
  MapScene faces = depot_faces();
  const vec3 light(1.5F, 0.5F, 0.1F);
  faces.light = [=](vec3, vec3) { return light; };
  install_game(box, depot_game(faces));
  const LoadedMap map = convert_source(box, options);
  CHECK(gap(map.seen_at({400, 196, 0}), lit({120, 120, 110}, light)) < 5);
  CHECK(map.seen_at({220, 228, 0}).g == Approx(lit({220, 180, 20}, light).g).margin(5));
  CHECK(gap(map.seen_at({200, 200.6F, 32}), lit({200, 170, 110}, vec3(0.5F))) < 5);
  CHECK(map.material("depot/stain").alpha_mode == scene::AlphaMode::blend);
}

TEST_CASE(
    "pack scenes: props stand where the map puts them, and those of the 3D sky at its scale") {
  const Sandbox box;
  install_game(box);
  const LoadedMap map = convert_source(box, "--light none");
  std::vector<const scene::Node*> props = nodes_with(map, "model");
  std::ranges::sort(props, {}, [&](const scene::Node* each) { return -map.place_of(*each).y; });
  REQUIRE(props.size() == 4);
  CHECK(props[0]->passthrough.extras.at("entity").at("classname") == Json("prop_dynamic"));
  CHECK(props[0]->passthrough.extras.at("model") == Json("models/crate.mdl"));
  const auto has_bounds = [&](const scene::Node* prop, vec3 foot, float scale) {
    const scene::Box bounds = map.bounds_of(*prop);
    return gap(bounds.high, foot + crate_size * vec3(0.5F, 0.5F, 1) * scale) < 0.01F &&
           gap(bounds.high - bounds.low, crate_size * scale) < 0.01F;
  };
  CHECK(has_bounds(props[0], {190, 250, 0}, 0.5F));
  CHECK(has_bounds(props[1], {200, 200, 0}, 1));
  CHECK(has_bounds(props[3], vec3(-40, -40, -4) * 16.0F, 16));
  CHECK(&map.model.nodes.at(props[3]->parent) == &map.node("sky"));
  CHECK(map.bounds_of(map.node("3D sky")).low.z == Approx(-64));
  CHECK(props[1]->mesh == props[3]->mesh);
  CHECK(props[1]->mesh != props[2]->mesh);
  CHECK(map.material("models/crate/rust").texture(scene::Slot::base_color) != nullptr);
  CHECK(map.node("lamp").light.value_or(scene::Light()).kind == scene::Light::Kind::directional);
}

TEST_CASE("pack scenes: a built cubemap is a probe, and an unbuilt one shows the sky") {
  const Sandbox box;
  install_game(box);
  const Outcome run = box.must_run("kiln-pack mod --target gltf -o out");
  CHECK(contains(run.err, "1 unbuilt or broken cubemap"));
  const LoadedMap map(box / "out/mod/depot.glb");
  Names paths;
  for (const scene::Node* probe : nodes_with(map, "probe")) {
    paths.push_back(probe->passthrough.extras.at("probe").string());
    CHECK(box.texture("out/mod/" + paths.back()).texture.shape == Shape::cube);
  }
  CHECK(paths == Names{"probes/dusk.ktx2", "probes/depot/c256_256_64.ktx2", "probes/dusk.ktx2"});
}

TEST_CASE("pack scenes: a model whose files disagree is named, and the map is made without it") {
  const Sandbox box;
  install_game(box);
  box.write("mod/models/crate.vvd", studio_crate({.checksum = 7}).vvd);
  box.must_run("rm mod/materials/skybox/*");
  const Outcome run = box.must_run("kiln-pack mod --target gltf -o out --json");
  CHECK(contains(run.err, "2 missing or broken files: the sky dusk; models/crate.mdl ("));
  CHECK(contains(run.err, "checksum"));
  CHECK(contains(run.out, R"("props": 0)"));
  CHECK(LoadedMap(box / "out/mod/depot.glb").node("worldspawn").mesh != scene::none);
}

TEST_CASE(
    "pack scenes: a wall without its material is gray in any light, and an overlay is left out") {
  const Sandbox box;
  MapScene faces = depot_faces();
  faces.light = [](vec3, vec3) { return vec3(2); };
  install_game(box, depot_game(faces));
  box.must_run("rm mod/materials/paving.vmt mod/materials/depot/sign.vmt");
  if (GENERATE(false, true)) box.write("mod/materials/paving.vmt", "no material");
  const LoadedMap map = convert_source(box);
  CHECK(gap(map.seen_at({400, 196, 0}), lit(vec3(128), vec3(2))) < 3);
  CHECK(contains(error_of([&] { map.material("depot/sign"); }), "no 'depot/sign'"));
}

TEST_CASE("pack scenes: a prop can be translucent, and one of an absurd size fails its map") {
  const Sandbox box;
  MapScenery scenery = depot_scenery();
  scenery.entities =
      R"({"classname" "prop_dynamic" "model" "models/crate.mdl" "rendermode" "2" "renderamt" "51"})";
  install_game(box, depot_game(depot_faces(), scenery));
  const LoadedMap map = convert_source(box);
  const scene::Material& ghost =
      map.model
          .materials[map.model.meshes.at(map.node("prop_dynamic").mesh).primitives[0].material];
  CHECK(ghost.alpha_mode == scene::AlphaMode::blend);
  CHECK(ghost.base_color.a == Approx(0.2));
  scenery.entities =
      R"({"classname" "prop_dynamic" "model" "models/crate.mdl" "modelscale" "1e38"})";
  install_game(box, depot_game(depot_faces(), scenery));
  CHECK(contains(box.run("kiln-pack mod --target gltf -o out").err, "span over 10^9 units"));
}

TEST_CASE("pack: a Source map whose edges are damaged fails alone") {
  const Sandbox box;
  PackFiles files = depot_game();
  install_game(box, files);
  constexpr size_t edges_entry = 8 + 16 * 12;
  Bytes& map = files[0].second;
  const auto edges = ByteReader(map, "the map").at<uint32_t>(edges_entry);
  std::fill_n(map.begin() + edges, 16, 0xFF);
  box.write("mod/maps/bad.bsp", map);
  for (const std::string target : {"modern", "gltf"}) {
    const Outcome run = box.run("kiln-pack mod -o out --target " + target);
    CHECK(run.status == 1);
    CHECK(contains(run.err, "bad.bsp"));
  }
  CHECK(std::ranges::count(visible_files(box, "out/mod"), "maps/depot/map.glb") == 1);
  CHECK(std::ranges::count(visible_files(box, "out/mod"), "depot.glb") == 1);
}

TEST_CASE("pack: --used-only follows props and skies") {
  const Sandbox box;
  install_game(box);
  box.write("mod/materials/spare.vtf", box.bytes("mod/materials/roof.vtf"));
  box.must_run("kiln-pack mod --used-only -o out");
  const Names files = visible_files(box, "out/mod/materials");
  CHECK(std::ranges::count(files, "models/crate/rust.ktx2") == 1);
  CHECK(std::ranges::count(files, "skybox/duskup.ktx2") == 1);
  CHECK(std::ranges::count(files, "spare.ktx2") == 0);
}

}  // namespace kiln::test
