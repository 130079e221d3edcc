#include "kiln/tests/samples/archives.hpp"
#include "kiln/tests/samples/legacy_textures.hpp"
#include "kiln/tests/samples/map_parts.hpp"
#include "kiln/tests/support/map_scene.hpp"
#include "kiln/tests/support/packs.hpp"
#include "kiln/tests/support/test.hpp"

// kiln-pack --target gltf on Quake 3, Quake 2, Quake and GoldSrc. Colours are held to each engine's
// equation, in display values.
namespace kiln::test {
namespace {

using namespace samples;
using glm::vec3;

const vec3 dim_light(0.2F, 0.15F, 0.1F);

/// A face of 16 units for each material, in a row along X.
MapScene evenly_lit(const Names& materials, vec3 light = dim_light) {
  MapScene scene = gallery(materials);
  scene.light = [light](vec3, vec3) { return light; };
  return scene;
}

vec3 middle_of(int face) { return {16 * face + 8, 8, 0}; }

Bytes quake3_of(const MapScene& scene) {
  return quake3_map(scene, "IBSP", {quake3_page(scene, 128)});
}

Image plain(uint8_t red, uint8_t green, uint8_t blue, uint8_t alpha = 255) {
  return {1, 1, {}, {red, green, blue, alpha}};
}

LoadedMap convert(const Sandbox& box, const std::string& options = {}) {
  box.must_run("kiln-pack mod --target gltf -o out " + options);
  return LoadedMap(box / "out/mod/m.glb");
}

}  // namespace

TEST_CASE("pack scenes: Quake 3's light is four times the page, and keeps its hue at white") {
  const std::string options =
      GENERATE("", "--light lightmap", "--profile web", "--light lightmap --profile web");
  CAPTURE(options);
  const Sandbox box;
  box.write("mod/wall.png", plain(100, 80, 60));
  box.write("mod/maps/m.bsp", quake3_of(evenly_lit({"wall"})));
  CHECK(gap(convert(box, options).seen_at(middle_of(0)), vec3(100, 80, 60) * dim_light * 4.0F) < 4);
  box.write("mod/maps/m.bsp", quake3_of(evenly_lit({"wall"}, {0.8F, 0.4F, 0.2F})));
  CHECK(gap(convert(box, options).seen_at(middle_of(0)), {100, 40, 15}) < 4);
}

TEST_CASE("pack scenes: vertex light follows a shadow that lies within one face") {
  const Sandbox box;
  MapScene scene{.faces = {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {512, 512}}},
                 .light = [](vec3 at, vec3) {
                   return vec3(distance(at, vec3(300, 200, 0)) < 90 ? 0.04F : 0.24F);
                 }};
  box.write("mod/maps/m.bsp", quake3_of(scene));
  box.write("mod/wall.png", plain(200, 200, 200));
  const LoadedMap cut = convert(box);
  CHECK(gap(cut.seen_at({300, 200, 0}), vec3(32)) < 10);
  CHECK(gap(cut.seen_at({100, 400, 0}), vec3(192)) < 10);
  CHECK(cut.material("wall").unlit);
  const LoadedMap whole = convert(box, "--light lightmap");
  CHECK(whole.model.triangle_count() == 2);
  CHECK(gap(whole.seen_at({300, 200, 0}), vec3(32)) < 4);
  CHECK(whole.material("wall").passthrough.extensions.find("KHR_materials_specular") != nullptr);
}

TEST_CASE("pack scenes: a shader's stages show as the engine blends them") {
  const Sandbox box;
  box.write("mod/scripts/a.shader", R"(
    unlit { { map wall } }
    tinted { { map wall
               rgbGen const ( 0.5 1 0 ) } }
    glowing { { map $lightmap } { map wall
                                  blendFunc filter } { map glow
                                                       blendFunc add } }
    pulsing { { map wall
                rgbGen wave sin 0.5 0.25 0 1
                tcMod scroll 1 0 } }
    holed { { map clear
              alphaFunc GE128 } }
    glass { { map $whiteimage
              blendFunc blend
              alphaGen const 0.25 } }
    flare { { map wall
              blendFunc GL_DST_COLOR GL_ONE } }
    caulk { surfaceparm nodraw })");
  box.write("mod/wall.png", plain(100, 80, 60));
  box.write("mod/glow.png", plain(0, 0, 120));
  box.write("mod/clear.png", plain(255, 255, 255, 100));
  const Names names{"unlit", "tinted", "glowing", "pulsing", "holed", "glass", "flare", "caulk"};
  box.write("mod/maps/m.bsp", quake3_of(evenly_lit(names, vec3(0.125F))));
  const std::string options = GENERATE("", "--light lightmap");
  CAPTURE(options);
  const LoadedMap map = convert(box, options);
  CHECK(gap(map.seen_at(middle_of(0)), {100, 80, 60}) < 1);
  CHECK(gap(map.seen_at(middle_of(1)), {50, 80, 0}) < 1);
  // The engine adds display values, and viewers add or blend light.
  CHECK(gap(map.seen_at(middle_of(2)), {50, 40, 150}) < 0.2F * 150);
  CHECK(map.seen_at(middle_of(2)).r == Approx(50).margin(3));
  CHECK(gap(map.seen_at(middle_of(3)), {50, 40, 30}) < 1);
  CHECK(map.material("pulsing").passthrough.extras.at("rules") ==
        Json(Json::Array{"rgbgen wave sin 0.5 0.25 0 1", "tcmod scroll 1 0"}));
  CHECK(map.seen_at(middle_of(4)) == vec3(0));
  CHECK(map.material("glass").alpha_mode == scene::AlphaMode::blend);
  CHECK(map.material("flare").passthrough.extras.at("brightens") == Json(true));
  CHECK(map.seen_at(middle_of(6)).r > 0);
  CHECK(contains(error_of([&] { map.material("caulk"); }), "no 'caulk'"));

  box.must_run("kiln-pack mod -o tree");
  CHECK(material_in(box, "tree/mod", "unlit").at("unlit") == Json(true));
  CHECK(material_in(box, "tree/mod", "glowing").find("unlit") == nullptr);
  CHECK(material_in(box, "tree/mod", "flare").at("brightens") == Json(true));
  CHECK(material_in(box, "tree/mod", "flare").at("blend") == Json("multiply"));
}

TEST_CASE("pack scenes: implicitMap is lit, and implicitMask has holes") {
  const Sandbox box;
  box.write("mod/scripts/a.shader", "wall { implicitMap - }\nfence { implicitMask clear }");
  box.write("mod/wall.png", plain(100, 80, 60));
  box.write("mod/clear.png", plain(255, 255, 255, 100));
  box.write("mod/maps/m.bsp", quake3_of(evenly_lit({"wall", "fence"}, vec3(0.125F))));
  const LoadedMap map = convert(box);
  CHECK(gap(map.seen_at(middle_of(0)), {50, 40, 30}) < 1.5F);
  CHECK(map.seen_at(middle_of(1)) == vec3(0));
}

TEST_CASE("pack scenes: each side of a sky box lies where the engine has it, and makes a probe") {
  const Sandbox box;
  const std::map<std::string, vec3> sides{{"rt", {1, 0, 0}}, {"lf", {-1, 0, 0}},
                                          {"bk", {0, 1, 0}}, {"ft", {0, -1, 0}},
                                          {"up", {0, 0, 1}}, {"dn", {0, 0, -1}}};
  const auto color_of = [](vec3 direction) { return direction * 100.0F + 120.0F; };
  for (const auto& [side, direction] : sides) {
    const glm::u8vec3 color = color_of(direction);
    box.write("mod/env/box_" + side + ".png", plain(color.r, color.g, color.b));
  }
  box.write("mod/scripts/a.shader", "above { skyparms env/box 512 - }");
  box.write("mod/wall.png", plain(0, 0, 0));
  box.write("mod/maps/m.bsp", quake3_of(evenly_lit({"wall", "above"})));
  const LoadedMap map = convert(box);
  // From above the face that shows the sky.
  for (const auto& [side, direction] : sides)
    CHECK(gap(map.seen({24, 8, 2}, direction), color_of(direction)) < 1);
  CHECK(map.node("sky").mesh != scene::none);
  CHECK(map.material("sky faces").passthrough.extras.at("occludes") == Json(true));
  const Texture probe =
      box.texture("out/mod/" + map.node("sky probe").passthrough.extras.at("probe").string())
          .texture;
  CHECK(probe.shape == Shape::cube);
  CHECK(probe.levels.size() > 1);
}

TEST_CASE("pack scenes: entities are nodes with their text, and a spawn point has a camera") {
  const Sandbox box;
  MapScene scene = test_room();
  scene.entities = R"({ "classname" "worldspawn" }
                      { "classname" "func_wall" "targetname" "gate" "model" "*1" "origin" "40 8 20" }
                      { "classname" "trigger_once" "model" "*2" }
                      { "classname" "info_player_deathmatch" "origin" "10 20 30" "angle" "90"
                        "message" "</script>{stem}\n" "note" "a" "note" "b" }
                      { "classname" "light" "origin" "1 2 3" "light" "200" "_color" "1 0 0" })";
  box.write("mod/maps/m.bsp", quake3_of(scene));
  box.must_run("kiln-pack mod --target gltf -o out --unit 0.5 --light none");
  const LoadedMap map(box / "out/mod/m.glb", 0.5F);
  const Json& keys = map.node("info_player_deathmatch").passthrough.extras.at("entity");
  CHECK(keys.at("message") == Json(R"(</script>{stem}\n)"));
  CHECK(keys.at("note") == Json(Json::Array{"a", "b"}));
  const scene::Node& camera = map.node("camera");
  CHECK(camera.camera.has_value());
  CHECK(gap(map.place_of(camera), {10, 20, 56}) < 1e-3F);
  CHECK(gap(map.place_of(camera, {0, 0, -1}), {10, 22, 56}) < 1e-3F);

  const scene::Box door = map.bounds_of(map.node("gate"));
  CHECK(gap(door.low, {20, 5, 20}) < 1e-3F);
  CHECK(gap(door.high, {57, 5, 65}) < 1e-3F);
  CHECK(map.node("trigger_once").mesh == scene::none);
  CHECK(gap(map.place_of(map.node("lamp")), {1, 2, 3}) < 1e-3F);
  CHECK(map.node("lamp").light.value_or(scene::Light()).color == vec3(1, 0, 0));
  CHECK_FALSE(map.material("wall").unlit);
}

TEST_CASE("pack scenes: Quake doubles its light, but not on liquids or full-bright colours") {
  const Sandbox box;
  const auto mip = [](std::string_view name, uint8_t index) {
    return mip_texture(name, 8, Bytes(64, index));
  };
  box.write("mod/gfx/palette.lmp", color_table(40));
  box.write("mod/maps/m.bsp",
            with_textures(quake_map(evenly_lit({"a", "b", "c"}, vec3(0.3F)), QuakeVariant::quake),
                          {mip("wall", 100), mip("lamp", 240), mip("*water", 50)}));
  const LoadedMap map = convert(box);
  CHECK(gap(map.seen_at(middle_of(0)), vec3(100, 155, 40) * 0.3F * 2.0F) < 3);
  CHECK(gap(map.seen_at(middle_of(1)), {240, 15, 40}) < 6);
  CHECK(gap(map.seen_at(middle_of(2)), {50, 205, 40}) < 1);
}

TEST_CASE("pack scenes: GoldSrc's styles add up, and its glass is in the entity's keys") {
  const Sandbox box;
  MapScene scene = evenly_lit({"wall", "wall", "wall"});
  scene.faces[1].styles = {0, 32};
  scene.faces[2].model = 1;
  scene.entities = R"({ "classname" "worldspawn" }
                      { "classname" "func_wall" "model" "*1" "rendermode" "2" "renderamt" "51" })";
  box.write("mod/maps/m.bsp", quake_map(scene, QuakeVariant::goldsrc));
  box.write(
      "mod/site.wad",
      wad_archive({{"WALL.mip", mip_texture("WALL", 8, Bytes(64, 100), color_table(90))}}, 3));
  const LoadedMap map = convert(box);
  const vec3 one = map.seen_at(middle_of(0));
  CHECK(gap(map.seen_at(middle_of(1)), one * (1 + layer_gain(1, 0))) < 3);
  CHECK(std::ranges::any_of(map.model.materials, [](const scene::Material& each) {
    return each.alpha_mode == scene::AlphaMode::blend && each.base_color.a == Approx(0.2);
  }));
}

TEST_CASE("pack scenes: Quake 2 doubles its textures") {
  const Sandbox box;
  box.write("mod/maps/m.bsp",
            quake_map(evenly_lit({"e1/floor"}, vec3(0.6F)), QuakeVariant::quake2));
  box.write("mod/textures/e1/floor.wal", wal_texture("floor", 8, Bytes(64, 130)));
  box.write("mod/pics/colormap.pcx", color_map(color_table(40)));
  CHECK(gap(convert(box).seen_at(middle_of(0)), vec3(130, 125, 40) * 2.0F * 0.6F) < 4);
}

TEST_CASE(
    "pack scenes: what is missing or broken is one warning, and its surfaces are gray and lit") {
  const Sandbox box;
  box.write("mod/maps/m.bsp", quake3_of(evenly_lit({"gone", "torn", "wall"})));
  box.write("mod/torn.png", "no picture");
  box.write("mod/wall.png", plain(100, 80, 60));
  const Outcome run = box.must_run("kiln-pack mod --target gltf -o out --json");
  REQUIRE(run.job().at("warnings").array().size() == 1);
  CHECK(contains(run.job().at("warnings").at(0).string(),
                 "2 missing or broken files: gone; torn.png ("));
  const LoadedMap map(box / "out/mod/m.glb");
  for (const int face : {0, 1})
    CHECK(gap(map.seen_at(middle_of(face)), dim_light * 4.0F * 128.0F) < 3);
}

TEST_CASE("pack scenes: maps share their textures' jobs, and an edit bakes only what shows it") {
  const Sandbox box;
  box.write("mod/maps/m.bsp", quake3_of(evenly_lit({"wall", "floor"})));
  box.write("mod/maps/n.bsp", quake3_of(evenly_lit({"wall"})));
  box.write("mod/wall.png", plain(100, 80, 60));
  box.write("mod/floor.png", plain(10, 80, 60));
  const std::string command =
      "kiln-pack mod --target gltf --profile web -o out --json --preview 'looks/{stem}.png'";
  box.must_run(command + " --report report.html");
  CHECK(visible_files(box, "out") == Names{"mod/m.glb", "mod/n.glb"});
  CHECK(visible_files(box, "looks") == Names{"m.png", "n.png"});
  CHECK(contains(box.text("report.html"), "<img"));
  CHECK(box.must_run("find out -name '*.look' | wc -l").out == "2\n");
  box.write("mod/floor.png", plain(200, 80, 60));
  const Outcome again = box.must_run(command);
  CHECK(again.job(0).at("status") == Json("baked"));
  CHECK(again.job(1).at("status") != Json("baked"));
  box.must_run(
      "kiln-pack mod --target gltf --profile web -o fresh -j 1 && cmp out/mod/m.glb "
      "fresh/mod/m.glb");
}

TEST_CASE(
    "pack scenes: a Quake 2 face is sky by its flag, whatever its texture, and has a sky by "
    "default") {
  const Sandbox box;
  MapScene scene = evenly_lit({"e1/floor", "e1/floor"}, vec3(0.5F));
  scene.faces[1].quake2_flags = 0x4;
  box.write("mod/maps/m.bsp", quake_map(scene, QuakeVariant::quake2));
  box.write("mod/textures/e1/floor.wal", wal_texture("floor", 8, Bytes(64, 130)));
  box.write("mod/pics/colormap.pcx", color_map(color_table(40)));
  CHECK(contains(box.must_run("kiln-pack mod --target gltf -o out").err,
                 "1 missing or broken file: its sky"));
  for (const std::string side : {"rt", "lf", "bk", "ft", "up", "dn"})
    box.write("mod/env/unit1_" + side + ".tga", plain(9, 99, 199));
  CHECK(gap(convert(box).seen_at(middle_of(1)), {9, 99, 199}) < 1);
}

TEST_CASE(
    "pack scenes: a map that is lit by vertex alone keeps that light under --light lightmap") {
  const Sandbox box;
  MapScene scene = evenly_lit({"wall"});
  scene.faces[0].styles = {};
  box.write("mod/maps/m.bsp", quake3_map(scene, "IBSP", {}));
  box.write("mod/wall.png", plain(100, 80, 60));
  const vec3 by_vertex = convert(box).seen_at(middle_of(0));
  CHECK(gap(by_vertex, {100, 80, 60}) > 10);
  CHECK(gap(convert(box, "--light lightmap").seen_at(middle_of(0)), by_vertex) < 2);
}

TEST_CASE("pack scenes: the preview is the view from the spawn point, with what is unlit too") {
  const Sandbox box;
  MapScene scene = evenly_lit({"wall"});
  scene.faces.push_back({{-500, 100, -500}, {1, 0, 0}, {0, 0, 1}, {1000, 1000}, "lava", {}});
  scene.entities =
      R"({ "classname" "worldspawn" } { "classname" "info_player_start" "angle" "90" })";
  box.write("mod/maps/m.bsp", quake3_of(scene));
  box.write("mod/scripts/a.shader", "lava { { map hot } }");
  box.write("mod/hot.png", plain(250, 90, 10));
  box.must_run("kiln-pack mod --target gltf -o out --preview ahead.png");
  CHECK(color_of(box, "ahead.png") == std::vector{250, 90, 10, 255});
}

TEST_CASE("pack scenes: --check accepts scenes that came with a checkout, and changes nothing") {
  const Sandbox box;
  box.write("mod/maps/m.bsp", quake3_of(evenly_lit({"wall"})));
  box.write("mod/wall.png", plain(100, 80, 60));
  const std::string command = "kiln-pack mod --target gltf -o out";
  box.must_run(command + " && rm -r out/.kiln");
  CHECK(box.run(command + " --check").status == 0);
  CHECK(box.must_run("ls -A out").out == "mod\n");
  box.write("mod/wall.png", plain(10, 80, 60));
  const Outcome stale = box.run(command + " --check");
  CHECK(stale.status == 1);
  CHECK(contains(stale.err, "out of date: out/mod/m.glb"));
}

TEST_CASE(
    "pack scenes: a dry run lists the scenes, and none of the files that they are made from") {
  const Sandbox box;
  box.write("mod/maps/m.bsp", quake3_of(evenly_lit({"wall"})));
  box.write("mod/wall.png", plain(100, 80, 60));
  const std::string command = "kiln-pack mod --target gltf -o out";
  const auto dry_run = [&] { return box.must_run(command + " --dry-run").out; };
  CHECK(dry_run() == "out/mod/m.glb: a part of it is out of date: it had no record\n");
  box.must_run(command);
  CHECK(dry_run().empty());
  box.write("mod/wall.png", plain(10, 80, 60));
  CHECK(dry_run() == "out/mod/m.glb: a part of it is out of date: 'mod/wall.png' has changed\n");
  CHECK(box.run(command + " --check").status == 1);
}

TEST_CASE("pack scenes: a damaged pack is named as such") {
  const Sandbox box;
  Bytes pack = yard_pack();
  pack.resize(pack.size() / 2);
  box.write("cut.pk3", pack);
  const Outcome run = box.run("kiln-pack cut.pk3 --target gltf -o out");
  CHECK(run.status == 1);
  CHECK(contains(run.err, "error: cut.pk3"));
}

TEST_CASE("pack scenes: options that belong to another target are refused") {
  const Sandbox box;
  box.write("mod/maps/m.bsp", quake3_of(evenly_lit({"wall"})));
  box.write("art/wall.png", plain(1, 2, 3));
  for (const auto& [arguments, message] : std::map<std::string, std::string>{
           {"mod --light none", "--light needs --target gltf"},
           {"mod --target gltf --compress bc", "--compress does not go with --target gltf"},
           {"art --target gltf", "the inputs hold none"}}) {
    const Outcome run = box.run("kiln-pack -o out " + arguments);
    CHECK(run.status == 2);
    CHECK(contains(run.err, message));
  }
}

}  // namespace kiln::test
