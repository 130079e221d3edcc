#include "kiln/formats/bsp/prop_light.hpp"
#include "kiln/formats/bsp/read_map.hpp"
#include "kiln/lightmap/atlas.hpp"
#include "kiln/lightmap/light.hpp"
#include "kiln/tests/samples/archives.hpp"
#include "kiln/tests/samples/source_game.hpp"
#include "kiln/tests/samples/studio_models.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using glm::vec3;
using samples::MapScenery;
using Names = std::vector<std::string>;

/// A floor around the origin. At X = 100 a wall faces it, and over 0 < Y < 64 lies a roof, with sky
/// beside it.
samples::MapScene shed() {
  samples::MapScene scene = samples::test_room();
  scene.faces = {{{-128, -128, 0}, {1, 0, 0}, {0, 1, 0}, {256, 256}},
                 {{100, -128, 0}, {0, 0, 1}, {0, 1, 0}, {128, 256}},
                 {{-128, 0, 128}, {0, 1, 0}, {1, 0, 0}, {64, 256}},
                 {{-128, -128, 128}, {0, 1, 0}, {1, 0, 0}, {128, 256}, "sky1", {}},
                 {{-128, -128, 512}, {0, 1, 0}, {1, 0, 0}, {256, 256}}};
  return scene;
}

Bytes map_with(const MapScenery& scenery, const samples::SourceVariant& variant = {}) {
  return with_scenery(source_map(shed(), variant), scenery);
}

bsp::LitMap lit_map_of(ByteView map) {
  FileReader files(no_files());
  return bsp::read_map({map, {}, files}, {.sum_styles = true});
}

lightmap::Mesh mesh_of(ByteView map) { return lit_map_of(map).mesh.value(); }

const studio::Model& crate() {
  static const samples::StudioFiles files = samples::studio_crate();
  static const studio::Model model = studio::read_model(files.mdl, files.vvd, files.vtx);
  return model;
}

/// The mean red on the side of the first prop that faces `way` in the map.
float light_on(const MapScenery& made, vec3 way) {
  const Bytes map = map_with(made);
  bsp::Scenery scenery = bsp::read_scenery(map);
  const bsp::Prop& prop = scenery.props.at(0);
  const bsp::PropLight light =
      bsp::PropLighter(scenery, mesh_of(map)).light(prop, crate(), {}, scenery.warnings);
  float sum = 0;
  for (size_t part = 0; part < light.size(); ++part) {
    for (size_t i = 0; i < light[part].size(); ++i) {
      if (dot(prop.rotation * crate().parts[part].vertices[i].normal, way) > 0.9F)
        sum += light[part][i].r;
    }
  }
  return sum / 4;
}

/// For each triangle of the world: the light on a speck just before it, over that of its lightmap.
std::vector<float> shares_of_baked_light(ByteView bytes) {
  bsp::LitMap map = lit_map_of(bytes);
  bsp::Scenery scenery = bsp::read_scenery(bytes);
  const lightmap::Atlas atlas = build_atlas(map.lighting, {});
  map_to_pages(map.lighting, atlas, map.mesh.value());
  const Image page = engine_light(atlas.pages.at(0), map.lighting);
  const bsp::PropLighter lighter(scenery, *map.mesh);
  std::vector<float> shares;
  for (const lightmap::Surface& surface : map.mesh->surfaces) {
    if (surface.page != 0 || surface.entity != 0) continue;
    const auto& vertices = surface.vertices;
    for (const auto [a, b, c] : surface.triangles) {
      const lightmap::Vertex centre =
          mix(mix(vertices[a], vertices[b], 0.5F), vertices[c], 1 / 3.0F);
      const glm::ivec2 luxel = centre.lightmap * glm::vec2(page.width(), page.height());
      const float baked = page.value(luxel.x, luxel.y, 1);
      const studio::Model speck{.parts = {{.vertices = {{.normal = centre.normal}}}}};
      const bsp::Prop prop{.origin = centre.position + 2.0F * centre.normal};
      if (baked > 0.02F)
        shares.push_back(lighter.light(prop, speck, {}, scenery.warnings)[0][0].g / baked);
    }
  }
  std::ranges::sort(shares);
  return shares;
}

const vec3 up(0, 0, 1);
const vec3 east(1, 0, 0);

}  // namespace

TEST_CASE("scenery: static props are read in every layout") {
  struct Layout {
    int map_version;
    int version;
    size_t size;
    bool has_tint = false;
    vec3 scale{1};
  };
  const Layout layout =
      GENERATE(Layout{19, 4, 56}, Layout{20, 5, 60}, Layout{20, 6, 64}, Layout{20, 7, 68, true},
               Layout{20, 7, 72}, Layout{21, 8, 68, true}, Layout{21, 9, 72, true},
               Layout{20, 10, 72}, Layout{21, 10, 76, true}, Layout{21, 11, 80, true, vec3(2)},
               Layout{21, 12, 80, true, vec3(2)}, Layout{21, 13, 88, true, {2, 3, 4}});
  CAPTURE(layout.version, layout.size);
  MapScenery made{.props = {{.flags = 0x40},
                            {"models\\b.mdl",
                             {1, 2, 3},
                             {0, 90, 0},
                             5,
                             0x2,
                             {7, 8, 9},
                             {255, 0, 51, 255},
                             {2, 3, 4}}},
                  .prop_version = layout.version,
                  .prop_size = layout.size};
  if (GENERATE(false, true)) made.pack = samples::pack_lzma;
  const bsp::Scenery scenery = bsp::read_scenery(map_with(made, {.version = layout.map_version}));
  CHECK(scenery.warnings.empty());
  REQUIRE(scenery.props.size() == 2);
  CHECK(scenery.props[0].light_files.empty());
  CHECK(!scenery.props[0].lighting_origin);
  const bsp::Prop& prop = scenery.props[1];
  CHECK(prop.model == "models/b.mdl");
  CHECK(prop.skin == 5);
  CHECK(prop.origin == vec3(1, 2, 3));
  CHECK(prop.rotation * east == vec3(0, 1, 0));
  CHECK(prop.lighting_origin == vec3(7, 8, 9));
  CHECK(prop.tint == (layout.has_tint ? glm::vec4(1, 0, 0.2F, 1) : glm::vec4(1)));
  CHECK(prop.scale == layout.scale);
  CHECK(prop.light_files == Names{"sp_hdr_1.vhv", "sp_1.vhv"});
}

TEST_CASE("scenery: entities are props and decals only if they show at the start") {
  const bsp::Scenery scenery = bsp::read_scenery(map_with({.entities = R"(
{"classname" "prop_dynamic" "model" "models/a.mdl" "StartDisabled" "1"}
{"classname" "prop_physics" "model" "models/b.mdl" "origin" "1 2 3" "skin" "2" "body" "1" "modelscale" "3"
 "rendercolor" "255 0 51"}
{"classname" "prop_dynamic" "model" "sprites/c.vmt"}
{"classname" "infodecal" "texture" "later" "targetname" "x"}
{"classname" "infodecal" "texture" "decals\now" "origin" "4 5 6"})"}));
  REQUIRE(scenery.props.size() == 1);
  const bsp::Prop& prop = scenery.props[0];
  CHECK(std::tuple(prop.model, prop.skin, prop.body) == std::tuple("models/b.mdl", 2, 1));
  CHECK(prop.entity == 4U);
  CHECK(prop.scale == vec3(3));
  CHECK(prop.tint == glm::vec4(1, 0, 0.2F, 1));
  REQUIRE(scenery.decals.size() == 1);
  CHECK(scenery.decals[0].material == "decals/now");
  CHECK(scenery.decals[0].origin == vec3(4, 5, 6));
}

TEST_CASE("scenery: a part that is broken or past its limit is named, and the rest is read") {
  MapScenery made{.props = {{}}, .cubemaps = {{1, -2, 3}}};
  std::string cause;
  SECTION("an unknown version") {
    made.prop_version = 14;
    cause = "Kiln does not know version 14";
  }
  SECTION("a prop that is nowhere") {
    made.props[0].origin.x = NAN;
    cause = "prop 0: its place is not finite";
  }
  SECTION("too many") {
    made.props.resize((1 << 17) + 1);
    cause = "the most is 131072";
  }
  const bsp::Scenery scenery = bsp::read_scenery(map_with(made));
  REQUIRE(scenery.warnings.size() == 1);
  CHECK(scenery.warnings[0].starts_with("its static props are left out: "));
  CHECK(contains(scenery.warnings[0], cause));
  CHECK(scenery.cubemaps.at(0).file_names == Names{"c1_-2_3.hdr.vtf", "c1_-2_3.vtf"});

  made = {.cubemaps = std::vector<glm::ivec3>(4097), .lamps = std::vector<samples::MapLamp>(32769)};
  const Warnings warnings = bsp::read_scenery(map_with(made)).warnings;
  CHECK(contains(warnings.at(0), "the most is 4096"));
  CHECK(contains(warnings.at(1), "the most is 32768"));
}

TEST_CASE("scenery: the 3D sky is what shares a room with its camera") {
  const samples::MapScene faces = samples::depot_faces();
  MapScenery made = samples::depot_scenery();
  made.lamps.push_back({.position = {5000, 0, 64}, .color = vec3(1)});
  const bsp::Scenery scenery = bsp::read_scenery(with_scenery(source_map(faces), made));
  CHECK(scenery.warnings.empty());
  CHECK(scenery.sky_camera.value().scale == 16);
  for (int face = 0; face < std::ssize(faces.faces); ++face) {
    CHECK(scenery.is_face_in_3d_sky(face) == (face + 1 == std::ssize(faces.faces)));
  }
  CHECK(scenery.in_3d_sky({5000, 0, -8}));  // Sunk into its floor.
  CHECK(!scenery.in_3d_sky({0, 0, -8}));
  CHECK(scenery.lamps.size() == 1);

  made.entities += R"({"classname" "info_player_start" "origin" "5000 0 0"})";
  const bsp::Scenery leaking = bsp::read_scenery(with_scenery(source_map(faces), made));
  CHECK(!leaking.sky_camera);
  CHECK(contains(leaking.warnings.at(0), "sky_camera has no room of its own"));
}

TEST_CASE("scenery: an overlay lies where the map says, with its texture's top to the north") {
  const Bytes map = map_with({.overlays = {{"sign", {10, 20, 0}, 16, {0, 1, 99}}}});
  lightmap::Mesh mesh = mesh_of(map);
  const size_t before = mesh.surfaces.size();
  add_overlays(mesh, bsp::read_scenery(map).overlays);
  REQUIRE(mesh.surfaces.size() == before + 1);
  CHECK(mesh.materials.at(mesh.surfaces.back().material).name == "sign");
  for (const lightmap::Vertex& vertex : mesh.surfaces.back().vertices) {
    CHECK(distance(vertex.texture,
                   glm::vec2(vertex.position.x - 2, 28 - vertex.position.y) / 16.0F) < 1e-4F);
  }
}

TEST_CASE("prop light: a VHV file gives each vertex of the finest level its colour") {
  const bsp::PropLight light =
      bsp::read_vhv(samples::crate_light({.colors_per_vertex = GENERATE(1, 3)}), crate());
  REQUIRE(light.size() == 3);
  CHECK(distance(light[2].at(5), pow(vec3(125, 64, 255) / 127.5F, vec3(2.2F))) < 1e-4F);

  const samples::StudioFiles files = samples::studio_crate();
  const studio::Model lids = studio::read_model(files.mdl, files.vvd, files.vtx, 1);
  CHECK(bsp::read_vhv(samples::crate_light(), lids).at(0).at(0).r ==
        Approx(std::pow(130 / 127.5, 2.2)));

  Bytes cut = samples::crate_light();
  cut.pop_back();
  CHECK(error_of([&] { bsp::read_vhv(cut, crate()); }).starts_with("invalid"));
}

TEST_CASE("prop light: a VHV file of another build is named, and the ambient cube stands in") {
  const bsp::Scenery scenery = bsp::read_scenery(map_with({.props = {{}}}));
  Warnings warnings;
  const bsp::PropLight light = bsp::PropLighter(scenery, {})
                                   .light(scenery.props.at(0), crate(),
                                          samples::crate_light({.checksum = 0xBEEF}), warnings);
  CHECK(contains(warnings.at(0), "models/crate.mdl"));
  CHECK(contains(warnings.at(0), "the checksum 0000beef, and the MDL 00c0ffee"));
  CHECK(light[2][0].g == Approx(21.0 / 64));
}

TEST_CASE(
    "prop light: the ambient cube's sides are the map's, however the prop is turned or sunk") {
  const MapScenery made{
      .props = {{.origin = {0, 0, GENERATE(0, -24)}, .angles = {0, GENERATE(0, 90), 0}}}};
  CHECK(light_on(made, east) == Approx(16.0 / 64));
  CHECK(light_on(made, {0, -1, 0}) == Approx(19.0 / 64));
  CHECK(light_on(made, up) == Approx(20.0 / 64));
}

TEST_CASE("prop light: lamps follow the cosine and the square of the distance, and cast shadows") {
  const auto gain = [](const samples::MapLamp& lamp, vec3 way, float y = -64,
                       const std::string& entities = {}) {
    MapScenery made{.props = {{.origin = {0, y, 0}}}, .entities = entities};
    const float ambient = light_on(made, way);
    made.lamps = {lamp};
    return light_on(made, way) - ambient;
  };
  // The top's corners lie 8 and 4 beside its centre, and 60 below the lamp.
  const float expected = 3600 * 60 / std::pow(3600.0F + 64 + 16, 1.5F);
  samples::MapLamp lamp{.position = {0, -64, 92}, .color = vec3(3600)};
  CHECK(gain(lamp, up) == Approx(expected));
  CHECK(gain(lamp, -up) == 0);
  lamp.style = 32;
  CHECK(gain(lamp, up, -64, R"({"classname" "light" "style" "32" "spawnflags" "1"})") == 0);
  lamp.kind = 2;
  CHECK(gain(lamp, up) == Approx(expected).epsilon(0.02));
  lamp.direction = east;
  CHECK(gain(lamp, up) == 0);

  CHECK(gain({.position = {99, -64, 16}, .color = vec3(9000)}, east) > 1);
  CHECK(gain({.position = {110, -64, 16}, .color = vec3(9000)}, east) == 0);
  const samples::MapLamp sun{.kind = 3, .color = vec3(2)};
  CHECK(gain(sun, up) == Approx(2));
  CHECK(gain(sun, up, 32) == 0);
}

TEST_CASE("prop light: a map without lightmaps is drawn at full brightness") {
  const bsp::Scenery scenery = bsp::read_scenery(map_with({.props = {{}}}, {.has_hdr = false}));
  Warnings warnings;
  CHECK(bsp::PropLighter(scenery, {}).light(scenery.props.at(0), crate(), {}, warnings)[0][0] ==
        vec3(1));
}

TEST_CASE("scenery: a real map has what its compiler was given") {
  REQUIRE_CORPUS();
  const Bytes map = read_bytes(corpus() / "source-games/valvebsp/maps/testmap.bsp");
  const bsp::Scenery scenery = bsp::read_scenery(map);
  CHECK(std::ranges::count_if(scenery.props, [](const bsp::Prop& prop) { return !prop.entity; }) ==
        13);
  CHECK(scenery.cubemaps.size() == 4);
  CHECK(scenery.in_3d_sky(scenery.sky_camera.value().origin));
  CHECK(!scenery.in_3d_sky(scenery.cubemaps[0].origin));
}

TEST_CASE("prop light: in a real map it agrees with the lightmaps beside it") {
  REQUIRE_CORPUS();
  const std::vector<float> shares =
      shares_of_baked_light(read_bytes(corpus() / "source-games/valvebsp/maps/testmap.bsp"));
  REQUIRE(shares.size() > 100);
  CHECK(shares[shares.size() / 4] > 0.7F);
  CHECK(shares[shares.size() / 2] == Approx(1).epsilon(0.15));
  CHECK(shares[shares.size() * 3 / 4] < 1.4F);
}

}  // namespace kiln::test
