#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "kiln/formats/bsp/game_start.hpp"
#include "kiln/formats/bsp/read_map.hpp"
#include "kiln/lightmap/light.hpp"
#include "kiln/tests/samples/maps.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using enum bsp::Game;
using bsp::Game;
using glm::vec3;
using lightmap::Lamp;
using lightmap::Rendering;
using samples::QuakeVariant;

/// A floor, a sky, and model 1: a block of 64 x 16 x 32, of which only the top is there.
samples::MapScene yard(std::string_view entities) {
  return {.faces = {{{}, {1, 0, 0}, {0, 1, 0}, {32, 32}, "floor", {0, 32, 33}},
                    {{0, 0, 99}, {0, 1, 0}, {1, 0, 0}, {32, 32}, "sky1", {}},
                    {.corner = {0, 0, 32},
                     .u = {1, 0, 0},
                     .v = {0, 1, 0},
                     .size = {64, 16},
                     .material = "block",
                     .model = 1}},
          .light = [](vec3 /*point*/, vec3 /*normal*/) { return vec3(0.2F); },
          .entities = fmt::format("{{ classname worldspawn }} {}", entities),
          .bounds = {vec3(0), vec3(64, 16, 32)}};
}

Bytes compile(Game game, const samples::MapScene& scene) {
  if (game == source) return source_map(scene);
  if (game == quake3) return quake3_map(scene, "IBSP", {quake3_page(scene, 128)});
  if (game == quake2) return quake_map(scene, QuakeVariant::quake2);
  return quake_map(scene, game == quake ? QuakeVariant::quake : QuakeVariant::goldsrc);
}

bsp::LitMap read_yard(ByteView bytes) {
  FileReader files(no_files());
  return bsp::read_map({bytes, "maps/yard.bsp", files});
}

bsp::LitMap read_yard(Game game, std::string_view entities) {
  return read_yard(compile(game, yard(entities)));
}

std::string block_with(std::string_view keys) { return fmt::format("{{ model *1 {} }}", keys); }

/// "low / high" of the block's top, or "hidden".
std::string place_of(Game game, std::string_view keys, std::string_view more = "") {
  const bsp::LitMap map = read_yard(game, block_with(keys) + std::string(more));
  const lightmap::Surface& last = map.mesh.value().surfaces.back();
  if (last.entity != 1) return "hidden";
  vec3 low(1e9);
  vec3 high(-1e9);
  for (const lightmap::Vertex& vertex : last.vertices) {
    low = min(low, vertex.position + 0.0F);
    high = max(high, vertex.position + 0.0F);
  }
  return fmt::format("{} {} {} / {} {} {}", low.x, low.y, low.z, high.x, high.y, high.z);
}

constexpr std::string_view as_built = "0 0 32 / 64 16 32";

Rendering rendering_of_last(const bsp::LitMap& map) {
  const lightmap::Mesh& mesh = map.mesh.value();
  return mesh.materials.at(mesh.surfaces.back().material).rendering;
}

Lamp only_lamp(Game game, std::string_view entities) {
  const std::vector<Lamp> lamps = read_yard(game, entities).lamps;
  REQUIRE(lamps.size() == 1);
  return lamps[0];
}

}  // namespace

TEST_CASE("entities: text is read as engines read it, and stays text") {
  using namespace std::string_view_literals;
  const std::vector<bsp::Entity> entities = bsp::parse_entities(
      "stray \"words\" // { a comment\n"
      "{ \"wad\" \"c:\\wads\\\" \"Message\" \"} // <b>\n{\" \"\" \"\" name gr\xFCn }\n"
      "{ \"a\" \"1\" \"A\" \"+2 x 3\" \"big\" \"inf 1e99 -4\" \"alone\" }\n"
      "{ \"cut\" \"sho\0rt\" } { }"sv);
  REQUIRE(entities.size() == 3);
  CHECK(entities[0].value("wad") == "c:\\wads\\");
  CHECK(entities[0].value("message") == "} // <b>\n{");
  CHECK(entities[0].value("name") == "grün");
  CHECK(entities[1].keys.size() == 4);
  CHECK(entities[1].vector("a") == vec3(2, 0, 0));
  CHECK(entities[1].vector("big") == vec3(0, 0, -4));
  CHECK(entities[1].number("alone", 7) == 7);
  CHECK(entities[0].number("name", 7) == 0);
  CHECK(entities[2].value("cut") == "sho");
  CHECK(bsp::parse_entities("").size() == 1);
}

TEST_CASE("entities: angles are roll, then pitch, then yaw, and positive pitch looks down") {
  CHECK(bsp::rotation_of({0, 90, 0})[0] == vec3(0, 1, 0));
  CHECK(bsp::rotation_of({90, 0, 0})[0] == vec3(0, 0, -1));
  CHECK(bsp::rotation_of({0, 0, 90})[1] == vec3(0, 0, 1));
  CHECK(bsp::rotation_of({90, 90, 90})[1] == vec3(0, 1, 0));
  CHECK(distance(bsp::rotation_of({30, 60, 5})[0], {std::sqrt(3.0F) / 4, 0.75F, -0.5F}) < 1e-6);
}

TEST_CASE("entities: angles turn a brush, unless they are its way of travel") {
  const std::string turned = "84 0 32 / 100 64 32";
  CHECK(place_of(source, R"(classname func_brush origin "100 0 0" angles "0 90 0")") == turned);
  CHECK(place_of(source, R"(classname func_door origin "100 0 0" angles "0 90 0")") == turned);
  for (const Game game : {quake, goldsrc, quake2}) {
    CAPTURE(game);
    CHECK(place_of(game, R"(classname func_rotating origin "100 0 0" angle 90)") == turned);
  }
  for (const Game game : {quake, goldsrc, quake2, quake3}) {
    CAPTURE(game);
    CHECK(place_of(game, "classname func_door angle 90") == as_built);
    CHECK(place_of(game, "classname func_button angle -1") == as_built);
  }
  const bsp::LitMap map = read_yard(source, block_with(R"(classname func_brush angles "90 0 0")"));
  CHECK(map.mesh.value().surfaces.back().vertices[0].normal == vec3(1, 0, 0));
}

TEST_CASE("entities: a door that starts open has moved by its size, less its lip") {
  // id's games count the unit that the engine adds on each side, and have a lip of 8.
  for (const Game game : {quake, quake2, quake3}) {
    CAPTURE(game);
    CHECK(place_of(game, "classname func_door spawnflags 1") == "58 0 32 / 122 16 32");
    CHECK(place_of(game, "classname func_door spawnflags 5 angle -2 lip 4") == "0 0 2 / 64 16 2");
  }
  CHECK(place_of(goldsrc, R"(classname func_door spawnflags 1 angles "0 270 0")") ==
        "0 -16 32 / 64 0 32");
  CHECK(place_of(source, R"(classname func_door spawnpos 1 movedir "-90 0 0" lip 2)") ==
        "0 0 62 / 64 16 62");
  CHECK(place_of(quake2, "classname func_door_rotating spawnflags 1") == "-16 0 32 / 0 64 32");
  CHECK(place_of(goldsrc, "classname func_door_rotating spawnflags 3 distance 90") ==
        "0 -64 32 / 16 0 32");
}

TEST_CASE("entities: a platform is lowered, and a train stands on its first corner") {
  CHECK(place_of(quake, "classname func_plat") == "0 0 6 / 64 16 6");
  CHECK(place_of(quake, "classname func_plat targetname lift") == as_built);
  CHECK(place_of(quake3, "classname func_plat targetname lift height 100") ==
        "0 0 -68 / 64 16 -68");
  const std::string_view path = R"({ targetname A origin "200 0 0" target b }
                                   { targetname b origin "200 50 0" })";
  CHECK(place_of(quake, "classname func_train target a", path) == "201 1 33 / 265 17 33");
  CHECK(place_of(goldsrc, "classname func_train target a", path) == "168 -8 16 / 232 8 16");
  CHECK(place_of(quake3, "classname func_train target a", path) == "200 0 32 / 264 16 32");
  CHECK(place_of(quake3, "classname func_train target lost", path) == as_built);
  CHECK(place_of(source, "classname func_tracktrain target a height 4", path) ==
        "184 0 36 / 200 64 36");
}

TEST_CASE("entities: volumes are never drawn, and what starts hidden keeps its material") {
  const auto [game, keys, may_appear] = GENERATE(table<Game, std::string, bool>({
      {quake, "classname trigger_once", false},
      {quake, "classname func_wall spawnflags 1792", true},
      {goldsrc, "classname func_buyzone", false},
      {goldsrc, "classname func_ladder", false},
      {goldsrc, "classname func_wall_toggle spawnflags 1", true},
      {goldsrc, "classname func_wall rendermode 2", true},
      {quake2, "classname func_areaportal", false},
      {quake2, "classname func_wall spawnflags 1", true},
      {quake3, "classname Trigger_Push", false},
      {quake3, "classname func_static gametype ctf", true},
      {quake3, "classname func_wall gametypefilter +tdm,ctf", true},
      {source, "classname func_respawnroom", false},
      {source, "classname func_brush StartDisabled 1", true},
      {source, "classname func_brush rendermode 10", true},
  }));
  CAPTURE(game, keys);
  CHECK(place_of(game, keys) == "hidden");
  const bsp::DrawnMaterial last =
      bsp::survey_map(compile(game, yard(block_with(keys)))).materials.back();
  CHECK((last.name == "block") == may_appear);
  CHECK(last.renderings.empty() == may_appear);
}

TEST_CASE("entities: their near namesakes are drawn") {
  CHECK(place_of(source, "classname func_respawnroomvisualizer StartDisabled 0") == as_built);
  CHECK(place_of(source, "classname func_brush rendermode 2") == as_built);
  CHECK(place_of(goldsrc, "classname func_wall rendermode 0 renderamt 0") == as_built);
  CHECK(place_of(quake2, "classname func_wall spawnflags 7") == as_built);
  CHECK(place_of(quake3, "classname func_wall gametypefilter -tdm") == as_built);
}

TEST_CASE("entities: Source's tools are told by their names too") {
  samples::MapScene scene = yard(block_with("classname func_brush"));
  scene.faces[0].material = "TOOLS/TOOLSBLACK";
  scene.faces[2].material = "TOOLS/TOOLSTRIGGER";
  const bsp::LitMap map = read_yard(source_map(scene));
  REQUIRE(map.mesh.value().surfaces.size() == 1);
  CHECK(map.mesh->surfaces[0].face == 0);
}

TEST_CASE("entities: a model that two of them show is drawn once, with a warning") {
  const std::string twin = block_with(R"(classname func_wall origin "0 0 8")");
  CHECK(read_yard(goldsrc, twin + twin).warnings.size() == 1);
  const bsp::LitMap map = read_yard(goldsrc, block_with("classname trigger_once") + twin);
  CHECK(map.warnings.empty());
  CHECK(map.mesh.value().surfaces.back().entity == 2);
}

TEST_CASE("entities: their keys, and Quake 2's flags, make glass") {
  const auto rendering = [](Game game, std::string_view keys) {
    return rendering_of_last(read_yard(game, block_with(keys)));
  };
  CHECK(rendering(goldsrc, "rendermode 2 renderamt 51") == Rendering{0.2F, false, false, true});
  CHECK(rendering(goldsrc, "rendermode 4 renderamt 51") == Rendering{.tests_alpha = true});
  CHECK(rendering(goldsrc, "rendermode 5 renderamt 300") == Rendering{1, true, false, true});
  CHECK(rendering(source, "rendermode 1 renderamt 51") == Rendering{0.2F});
  CHECK(rendering(quake, "alpha 0.25") == Rendering{0.25F});
  CHECK(rendering(quake3, "rendermode 2 renderamt 51") == Rendering{});

  samples::MapScene scene = yard(block_with("rendermode 2 renderamt 51"));
  scene.faces[2].material = "floor";
  CHECK(bsp::survey_map(compile(goldsrc, scene)).materials.at(0).renderings.size() == 2);
  scene.faces[2].quake2_flags = 0x10;
  CHECK(rendering_of_last(read_yard(compile(quake2, scene))) ==
        Rendering{0.33F, false, false, true});
}

TEST_CASE("entities: every family keeps its sky apart, and knows the eyes of a player") {
  const auto [game, height] = GENERATE(
      table<Game, float>({{quake, 22}, {goldsrc, 28}, {quake2, 22}, {quake3, 26}, {source, 64}}));
  CAPTURE(game);
  const bsp::LitMap map =
      read_yard(game, R"({ classname info_player_start origin "1 2 3" angle 180 }
      { classname info_player_intermission target spot } { targetname spot origin "0 30 -40" })");
  REQUIRE(map.mesh.value().sky.size() == 1);
  CHECK(map.mesh->sky[0].face == 1);
  CHECK(map.mesh->surfaces.size() == 2);
  CHECK(map.entities.at(1).eye_height == height);
  CHECK(map.entities.at(1).origin == vec3(1, 2, 3));
  CHECK(map.entities.at(1).rotation[0] == vec3(-1, 0, 0));
  CHECK(distance(map.entities.at(2).rotation[0], {0, 0.6F, -0.8F}) < 1e-6);
  CHECK_FALSE(map.entities.at(3).eye_height);
}

TEST_CASE("entities: a switched light that starts off gives neither a style nor a lamp") {
  const bsp::LitMap map = read_yard(quake, R"({ classname light style 32 spawnflags 1 }
      { classname light_fluoro style 33 origin "4 5 6" } { classname light style 5 spawnflags 1 }
      { classname func_wall style 33 spawnflags 1 } { classname light light -100 })");
  CHECK(map.lighting.styles_off == std::set{32});
  REQUIRE(map.lamps.size() == 2);
  CHECK(map.lamps[0].position == vec3(4, 5, 6));
  CHECK(map.lamps[0].entity == 2);
  CHECK(map.lamps[1].entity == 3);
}

TEST_CASE("entities: a lamp keeps its hue, points at its target, and grows with its strength") {
  const Game game = GENERATE(quake, goldsrc, quake2, quake3);
  CAPTURE(game);
  const auto lamp_with = [&](int strength, std::string_view more) {
    return only_lamp(game, fmt::format(R"({{ classname light _color "255 0 255" _light "{}" {} }}
                             {{ targetname spot origin "0 300 -400" }})",
                                       game == goldsrc ? fmt::format("255 0 255 {}", strength)
                                                       : std::to_string(strength),
                                       more));
  };
  const Lamp point = lamp_with(200, "");
  CHECK(point.kind == Lamp::Kind::point);
  CHECK(point.color == vec3(1, 0, 1));
  CHECK(lamp_with(400, "").brightness >= 1.99 * point.brightness);
  const Lamp spot = lamp_with(200, "target spot");
  CHECK(spot.kind == Lamp::Kind::spot);
  CHECK(distance(spot.direction, {0, 0.6F, -0.8F}) < 1e-6);
  CHECK(spot.inner_angle < spot.outer_angle);
}

TEST_CASE("entities: a lamp matches its compiler where a wall is half lit") {
  const auto level_at = [](const Lamp& lamp, float distance) {
    return std::pow(lamp.brightness / (distance * distance), 1 / 2.2F);
  };
  // Quake: (light - distance) / 255. Quake 3: 4 * 7500 * light / distance^2 / 255.
  CHECK(level_at(only_lamp(quake, "{ classname light }"), 172.5F) == Approx(0.5));
  CHECK(level_at(only_lamp(quake3, "{ classname light light 170 }"), 200) == Approx(0.5));
}

TEST_CASE("entities: suns come from the world's keys, and once from light_environment") {
  const std::string sun = R"({ classname light_environment pitch -90 _light "255 255 255 99" })";
  const Lamp valves = only_lamp(goldsrc, sun + sun);
  CHECK(valves.kind == Lamp::Kind::sun);
  CHECK(valves.direction == vec3(0, 0, -1));

  samples::MapScene scene = yard("");
  scene.entities = R"({ classname worldspawn _sunlight 255 _sun_mangle "90 -30 0" })";
  const Lamp ids = read_yard(compile(quake, scene)).lamps.at(0);
  CHECK(ids.brightness == Approx(1));
  CHECK(distance(ids.direction, {0, std::sqrt(0.75F), -0.5F}) < 1e-6);
}

TEST_CASE("entities: each engine has its own equation, and Nexuiz is told by its items") {
  const auto factor = [](Game game, std::string_view entities, std::optional<int> overbright = {}) {
    return engine_light(vec3(0.5, 0.25, 0.125), read_yard(game, entities).lighting, overbright);
  };
  CHECK(factor(quake3, "{ classname item_quad } { classname item_cells }") == vec3(1, 0.5, 0.25));
  CHECK(factor(quake3, "", 3) == vec3(1, 0.5, 0.25));
  CHECK(factor(quake3, "", 0) == vec3(0.5, 0.25, 0.125));
  CHECK(factor(quake3, "{ classname weapon_nex }", 2) == vec3(2, 1, 0.5));
  CHECK(factor(goldsrc, "", 3) == vec3(2, 2, 1));
  CHECK(factor(source, "").y == Approx(std::pow(0.5, 2.2)));

  const bsp::LitMap arena = read_yard(quake3, "");
  CHECK(engine_light(arena.lighting.pages.at(0), arena.lighting).value(0, 0, 0) == Approx(0.8));
}

}  // namespace kiln::test
