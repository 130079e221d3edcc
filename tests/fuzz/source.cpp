#include "kiln/formats/bsp/prop_light.hpp"
#include "kiln/formats/bsp/read_map.hpp"
#include "kiln/tests/fuzz/targets.hpp"
#include "kiln/tests/samples/archives.hpp"
#include "kiln/tests/samples/source_scenery.hpp"
#include "kiln/tests/samples/studio_models.hpp"

namespace kiln::fuzz {
namespace {

const studio::Model& crate() {
  static const samples::StudioFiles files = samples::studio_crate();
  static const studio::Model model = studio::read_model(files.mdl, files.vvd, files.vtx);
  return model;
}

/// The MDL, the VVD and the VTX, in that order.
void parse_model(ByteView input) {
  const FilePair first(input);
  const FilePair rest(first.second);
  studio::count_extras(first.first);
  studio::read_model(first.first, rest.first, rest.second, 2).materials.candidates(1);
}

Seeds models() {
  Seeds seeds;
  for (const samples::StudioVariant& variant : std::initializer_list<samples::StudioVariant>{
           {.has_fix_ups = true}, {.version = 49, .has_long_groups = true}, {.is_static = false}}) {
    const auto [mdl, vvd, vtx] = samples::studio_crate(variant);
    seeds.push_back(FilePair::join(mdl, FilePair::join(vvd, vtx)));
  }
  return seeds;
}

void parse_scenery(ByteView input) {
  bsp::Scenery scenery = bsp::read_scenery(input);
  FileReader files(no_files());
  lightmap::Mesh mesh = bsp::read_map({input, {}, files}).mesh.value_or(lightmap::Mesh());
  const bsp::PropLighter lighter(scenery, mesh);
  for (const bsp::Prop& prop : scenery.props) lighter.light(prop, crate(), {}, scenery.warnings);
  add_overlays(mesh, scenery.overlays);
  for (lightmap::Decal& decal : scenery.decals) decal.size = {16, 16};
  add_decals(mesh, scenery.decals);
}

Seeds maps() {
  samples::MapScene scene = samples::test_room();
  scene.faces.assign(2, {{}, {1, 0, 0}, {0, 1, 0}, {32, 32}});
  scene.faces[1].dent = 8;
  samples::MapScenery scenery{.props = {{.origin = {8, 8, 0}}},
                              .cubemaps = {{1, 2, 3}},
                              .overlays = {{"sign", {8, 8, 0}, 16, {0, 1}}},
                              .lamps = {{2, {8, 8, 64}, glm::vec3(900)}, {3, {}, glm::vec3(1)}},
                              .entities = R"({"classname" "sky_camera" "origin" "5000 0 9"}
{"classname" "infodecal" "texture" "spot" "origin" "8 8 0"}
{"classname" "prop_dynamic" "model" "a.mdl" "modelscale" "2" "rendercolor" "9 9 9"})"};
  Seeds seeds{with_scenery(source_map(scene), scenery)};
  scenery.prop_version = 13;
  scenery.prop_size = 88;
  seeds.push_back(with_scenery(source_map(scene, {.version = 21}), scenery));
  scenery.pack = samples::pack_lzma;
  seeds.push_back(with_scenery(source_map(scene), scenery));
  return seeds;
}

Seeds light_files() {
  return {samples::crate_light(), samples::crate_light({.colors_per_vertex = 3})};
}

}  // namespace

Targets source_targets() {
  return {
      {"mdl", parse_model, models},
      {"scenery", parse_scenery, maps},
      {"vhv", [](ByteView input) { bsp::read_vhv(input, crate()); }, light_files},
  };
}

}  // namespace kiln::fuzz
