#include <glm/common.hpp>
#include <glm/exponential.hpp>
#include <glm/geometric.hpp>

#include <set>

#include "kiln/core/srgb.hpp"
#include "kiln/tests/samples/archives.hpp"
#include "kiln/tests/samples/map_parts.hpp"
#include "kiln/tests/support/baked_map.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/sandbox.hpp"
#include "kiln/tests/support/test.hpp"

namespace kiln::test {
namespace {

using samples::layer_gain;
using samples::pack_lzma;
using samples::QuakeVariant;
using samples::SourceVariant;
using Names = std::vector<std::string>;
using MapTriangle = BakedMap::Triangle;

const samples::MapScene room = samples::test_room();

/// Half a step of 8 bits, and the rounding of a half float. A luxel further on differs by 0.08.
constexpr double stored_error = 0.5 / 255 + 0x1p-11;

/// The floor is lit as if it had no dent.
std::function<glm::vec3(glm::vec3)> room_light(float gain = 1) {
  return [=](glm::vec3 point) {
    return room.light({point.x, point.y, std::max(point.z, 0.0F)}, {}) * gain;
  };
}

/// The walls have a second style, and the one that faces east a third and bump layers.
bool is_wall(const MapTriangle& triangle) { return triangle.material == "wall"; }
bool faces_east(const MapTriangle& triangle) { return is_wall(triangle) && triangle.area().x > 0; }

/// Bakes maps/room.bsp, which must give no warning.
BakedMap bake(const Sandbox& box, ByteView map, const std::string& options = "") {
  box.write("maps/room.bsp", map);
  std::filesystem::remove_all(box / "out");
  const Outcome outcome = box.must_run("kiln-lightmap maps/room.bsp -o out --json " + options);
  CHECK(outcome.job().at("warnings").dump() == "[]");
  return BakedMap(box / "out/room");
}

std::string encoding_of(const BakedMap& map, const std::string& layer) {
  return map.index.at("pages").at(0).at("layers").at(layer).at("encoding").string();
}

/// Sky and trigger are gone, and each other face covers its rectangle, from the front.
void check_room_mesh(const BakedMap& map, glm::vec2 texture_size = samples::map_texture_size) {
  std::map<std::string, glm::dvec3> areas;
  float texture_error = 0;
  for (const MapTriangle& triangle : map.triangles) {
    areas[triangle.material] += triangle.area();
    CHECK(dot(normalize(triangle.area()), glm::dvec3(triangle.corners[0].normal)) > 0.8);
    if (triangle.material != "floor") continue;
    for (const BakedMap::Corner& corner : triangle.corners) {
      texture_error += distance(corner.texture * texture_size, glm::vec2(corner.position));
    }
  }
  CHECK(texture_error < 0.01);
  CHECK(areas.size() == 4);
  CHECK(distance(areas["floor"], {0, 0, 128 * 96}) < 0.01);
  CHECK(distance(areas["wall"], {90 * 41, -121 * 70, 0}) < 0.01);
  CHECK(distance(areas["dark"], {-50 * 30, 0, 0}) < 0.01);
  CHECK(distance(areas["door"], {0, 45 * 37, 0}) < 0.01);
}

glm::vec3 lowest_point(const BakedMap& map) {
  glm::vec3 lowest(0);
  for (const MapTriangle& triangle : map.triangles) {
    for (const auto& corner : triangle.corners)
      lowest = corner.position.z < lowest.z ? corner.position : lowest;
  }
  return lowest;
}

std::optional<glm::vec3> color_of_dark_face(const BakedMap& map) {
  return std::ranges::find(map.triangles, "dark", &MapTriangle::material)->corners[0].color;
}

}  // namespace

TEST_CASE(
    "kiln-lightmap: every Source variant gives each style and bump layer where the mesh looks") {
  const auto [name, variant] = GENERATE(
      std::pair{"source", SourceVariant{.version = 19}},
      std::pair{"source", SourceVariant{.order = std::endian::big, .pack = pack_lzma}},
      std::pair{"source", SourceVariant{.version = 21, .l4d2_order = true, .has_ldr = true}},
      std::pair{"source", SourceVariant{.version = 21, .shadow_bytes = 1}},
      std::pair{"strata", SourceVariant{.version = 25, .shadow_bytes = 4}},
      std::pair{"cso2", SourceVariant{.version = 100, .has_ldr = true, .pack = pack_lzma}});
  CAPTURE(variant.version, variant.shadow_bytes);
  const BakedMap map = bake(Sandbox(), source_map(room, variant));
  CHECK(map.index.at("variant").string() == name);
  CHECK(map.index.at("set").string() == "hdr");
  CHECK(map.layer_names().size() == (variant.shadow_bytes > 0 ? 15 : 12));
  CHECK(encoding_of(map, "light") == "linear");
  CHECK(map.index.at("faces").at(2).at("styles").dump() == "[0,32,7]");
  CHECK(map.index.at("faces").at(2).at("bumped").boolean());
  CHECK(map.light_error("light", room_light()) < stored_error);
  CHECK(map.light_error("light1", room_light(layer_gain(1, 0)), is_wall) < stored_error);
  CHECK(map.light_error("bump0", room_light(layer_gain(0, 1)), faces_east) < stored_error);
  CHECK(map.light_error("light2_bump2", room_light(layer_gain(2, 3)), faces_east) < stored_error);
  CHECK(map.luxel(map.index.at("faces").at(0), 1, 1, "light1") == glm::vec3(0));
  if (variant.shadow_bytes > 0) {
    CHECK(map.light_error("shadow", room_light(layer_gain(0, 4))) < stored_error);
    CHECK(map.light_error("light1_shadow", room_light(layer_gain(1, 4)), is_wall) < stored_error);
  }
  CHECK(map.bleeding_texels(1) == 0);
  CHECK(lowest_point(map) == glm::vec3(32, 40, -12));
  check_room_mesh(map);
}

TEST_CASE("kiln-lightmap: a set is read with its own faces and must exist") {
  const Sandbox box;
  const BakedMap map = bake(box, source_map(room, {.has_ldr = true}), "--set ldr");
  CHECK(map.index.at("set").string() == "ldr");
  CHECK(map.light_error("light", room_light(0.5)) < stored_error);
  box.write("hdr.bsp", source_map(room));
  const Outcome outcome = box.run("kiln-lightmap hdr.bsp -o out --set ldr");
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.err, "no ldr lighting, only hdr"));
}

TEST_CASE("kiln-lightmap: the index lists the spawn points, in the mesh's axes") {
  samples::MapScene scene = samples::courtyard(1);
  scene.entities = R"({"classname" "worldspawn"} {"classname" "light" "origin" "1 2 3"}
      {"classname" "info_player_start" "origin" "10 20 30" "angles" "0 90 0"})";
  const Json spawns = bake(Sandbox(), source_map(scene)).index.at("spawns");
  REQUIRE(spawns.array().size() == 1);
  for (size_t axis = 0; axis < 3; ++axis) {
    CHECK(spawns.at(0).at("eye").at(axis).number() == std::array{10, 30 + 64, -20}[axis]);
    CHECK(spawns.at(0).at("ahead").at(axis).number() == Approx(axis == 2 ? -1 : 0).margin(1e-6));
  }
}

TEST_CASE("kiln-lightmap: CS:O2 2018 has four images a face and a sun mask") {
  const size_t most_styles = GENERATE(1, 4);
  const BakedMap map = bake(Sandbox(), source_map(room, {.version = 100,
                                                         .has_four_images = true,
                                                         .most_styles = most_styles,
                                                         .pack = pack_lzma}));
  CHECK(map.index.at("variant").string() == "cso2-2018");
  CHECK(map.layer_names().size() == (most_styles == 1 ? 5 : 15));
  const Names layers{"a", "b", "c", "d", "sun_mask"};
  const Names encodings{"linear", "linear", "direction", "data", "data"};
  for (int part = 0; part < 5; ++part) {
    CAPTURE(layers[part]);
    CHECK(encoding_of(map, layers[part]) == encodings[part]);
    CHECK(map.light_error(layers[part], room_light(layer_gain(0, part))) < stored_error);
  }
  check_room_mesh(map);
}

TEST_CASE("kiln-lightmap: Quake and its relatives keep their bytes") {
  const Names names{"quake", "bsp2", "goldsrc", "blue-shift", "quake2", "qbism"};
  const size_t kind = GENERATE(0, 1, 2, 3, 4, 5);
  CAPTURE(names[kind]);
  const bool is_quake2 = kind >= 4;
  const BakedMap map =
      bake(Sandbox(), quake_map(room, static_cast<QuakeVariant>(kind)), "--to png");
  CHECK(map.index.at("variant").string() == names[kind]);
  CHECK(map.layer_names() == Names{"light", "light1", "light2"});
  CHECK(encoding_of(map, "light") == "display");
  CHECK(map.pages[0].at("light").layout().is_gray() == (kind < 2));
  CHECK(map.light_error("light", room_light()) < stored_error);
  CHECK(map.light_error("embedded", room_light(), std::not_fn(is_wall)) < stored_error);
  CHECK(map.light_error("light2", room_light(layer_gain(2, 0)), faces_east) < stored_error);
  CHECK(color_of_dark_face(map) == (is_quake2 ? std::nullopt : std::optional(glm::vec3(0))));
  check_room_mesh(map, is_quake2 ? glm::ivec2(64) : samples::map_texture_size);
}

TEST_CASE("kiln-lightmap: Quake 2 takes the sizes of textures from their WAL files") {
  const Sandbox box;
  Bytes wal;
  samples::Record(wal, 100).put(32, samples::map_texture_size.x, samples::map_texture_size.y);
  box.write("textures/FLOOR.wal", wal);
  const BakedMap map = bake(box, quake_map(room, QuakeVariant::quake2));
  check_room_mesh(map);
  CHECK(map.gltf.at("materials").at(0).find("extras") == nullptr);
  CHECK(map.gltf.at("materials").at(1).at("extras").dump() == R"({"assumed_size":[64,64]})");
}

TEST_CASE("kiln-lightmap: BSPX lumps replace colour and layout") {
  using Lumps = std::set<std::string>;
  const auto [variant, lumps] = GENERATE(
      std::pair{QuakeVariant::quake, Lumps{"RGBLIGHTING", "LMSHIFT", "LMSTYLE", "LIGHTINGDIR"}},
      std::pair{QuakeVariant::bsp2, Lumps{"LIGHTING_E5BGR9", "LMSHIFT", "LMOFFSET", "LMSTYLE16"}},
      std::pair{QuakeVariant::quake2, Lumps{"LIGHTING_E5BGR9", "DECOUPLED_LM", "LIGHTINGDIR"}});
  const BakedMap map = bake(Sandbox(), quake_map(room, variant, lumps));
  CHECK(encoding_of(map, "light") == (lumps.contains("RGBLIGHTING") ? "display" : "linear"));
  CHECK(map.index.at("faces").at(0).at("width").integer() == 17);
  CHECK(map.light_error("light", room_light()) < stored_error);
  CHECK(map.light_error("light2", room_light(layer_gain(2, 0)), faces_east) < stored_error);
  if (lumps.contains("LIGHTINGDIR")) {
    CHECK(map.light_error("light1_direction", room_light(layer_gain(1, 0) * layer_gain(0, 1)),
                          is_wall) < stored_error);
  }
}

TEST_CASE("kiln-lightmap: a lit file gives colour unless it is for another map") {
  const Sandbox box;
  const bool hdr = GENERATE(false, true);
  Bytes lit = lit_file(room, hdr);
  box.write("maps/ROOM.LIT", lit);
  const BakedMap map = bake(box, quake_map(room, QuakeVariant::quake), "--depfile out.d");
  CHECK(map.index.at("set").string() == (hdr ? "hdr" : "ldr"));
  CHECK(map.light_error("light", room_light()) < stored_error);
  CHECK(contains(box.text("out.d"), "ROOM.LIT"));

  lit.resize(lit.size() + 12);
  box.write("maps/ROOM.LIT", lit);
  CHECK(contains(box.must_run("kiln-lightmap maps -o gray --to png").err, "is ignored"));
  CHECK(box.image("gray/room/page0_light.png").layout().is_gray());
}

TEST_CASE("kiln-lightmap: Quake 3 keeps its pages and finds deluxemaps by their content") {
  const std::string magic = GENERATE("IBSP", "RBSP", "FBSP");
  const Sandbox box;
  const int side = magic == "FBSP" ? 512 : 128;
  const Image light = quake3_page(room, side);
  const Image up = solid_image(side, side, {Channels::rgb}, {0.5, 0.5, 1});
  const Image gray = solid_image(side, side, {Channels::rgb}, {0.4, 0.4, 0.4});

  const BakedMap deluxe =
      bake(box, quake3_map(room, magic, {gray, up, light, up}, 2), "--overbright 0");
  REQUIRE(deluxe.pages.size() == 2);
  CHECK(encoding_of(deluxe, "direction") == "direction");
  CHECK(max_difference(deluxe.pages[1].at("light"), light) == 0);
  CHECK(deluxe.light_error("embedded", room_light()) < stored_error);
  CHECK(lowest_point(deluxe) == glm::vec3(32, 64, -12));
  CHECK(color_of_dark_face(deluxe).value().x == Approx(srgb_to_linear(64 / 255.0)));
  check_room_mesh(deluxe);

  const BakedMap plain = bake(box, quake3_map(room, magic, {gray, gray}));
  CHECK(plain.pages.size() == 2);
  CHECK(texel_of(plain.pages[0].at("embedded"), 0, 0)[0] == 204);
  const BakedMap bright = bake(box, quake3_map(room, magic, {gray, up}), "--overbright 1");
  CHECK(texel_of(bright.pages[0].at("light"), 0, 0)[0] == 204);
  CHECK(max_difference(bright.pages[0].at("direction"), up) == 0);
}

TEST_CASE("kiln-lightmap: external pages are read in any format and missed with a warning") {
  const Sandbox box;
  const Bytes map = quake3_map(room, "IBSP", {}, 2);
  box.write("lost.bsp", map);
  CHECK(contains(box.must_run("kiln-lightmap lost.bsp -o lost").err, "lost/lm_0002.tga"));
  CHECK(box.files("lost/lost") == Names{"lightmaps.json", "map.glb"});

  Image light = quake3_page(room, 128);
  light.reinterpret(Content::linear_color);
  box.write("maps/room/lm_0002.hdr", light);
  CHECK(bake(box, map).light_error("light", room_light()) < 1 / 128.0);
  box.write("maps/room/LM_0002.TGA", quake3_page(room, 128));
  box.write("maps/room/lm_0003.png", solid_image(128, 128, {Channels::rgb}, {0.5, 0, 0.5}));
  const BakedMap baked = bake(box, map);
  CHECK(baked.layer_names() == Names{"light", "direction"});
  CHECK(baked.light_error("light", room_light()) < stored_error);
}

TEST_CASE("kiln-lightmap: 8-bit output of linear light follows the engine's curve") {
  const std::string options = GENERATE("--to png", "--to tga", "--to dds --format rgba8");
  const BakedMap map = bake(Sandbox(), source_map(room), options + " --exposure 1.5 --sum-styles");
  const BakedMap linear = bake(Sandbox(), source_map(room), "--format rgba32f");
  CHECK(encoding_of(map, "light") == "display");
  CHECK(max_difference(map.pages[0].at("start"), map.pages[0].at("embedded")) == 0);
  for (const Json& face : map.index.at("faces").array()) {
    const glm::vec3 expected =
        pow(linear.luxel(face, 1, 0) * std::exp2(1.5F), glm::vec3(1 / 2.2F)) / 2.0F;
    CHECK(distance(map.luxel(face, 1, 0), expected) < std::sqrt(3) * 0.5 / 255);
  }
}

TEST_CASE("kiln-lightmap: stored values survive raw output and formats without sRGB") {
  const Sandbox box;
  const BakedMap raw = bake(box, source_map(room), "--raw --to png");
  CHECK(encoding_of(raw, "light") == "rgbexp32");
  // The floor's first luxel is (0.16, 0.2526, 0.1143), which has the exponent -1.
  const Json& floor = raw.index.at("faces").at(0);
  CHECK(texel_of(raw.pages[0].at("light"), floor.at("x").integer(), floor.at("y").integer()) ==
        std::vector{82, 129, 58, 255});
  for (const char* format : {"--format r8", "--format rgba16f"}) {
    CHECK(bake(box, quake_map(room, QuakeVariant::quake), format)
              .light_error("light", [](glm::vec3 point) {
                return glm::vec3(room_light()(point).x);
              }) < stored_error);
  }
  for (const char* options : {"--raw --format bc3", "--raw --mips", "--raw --to hdr",
                              "--raw --overbright 1", "--mips --to png"}) {
    CHECK(box.run(std::string("kiln-lightmap maps -o no ") + options).status == 2);
  }
}

TEST_CASE("kiln-lightmap: faces stay apart on every page size and in every block") {
  const Sandbox box;
  const Bytes map = source_map(samples::courtyard(30));
  const BakedMap small = bake(box, map, "--page-size 70 --padding 3");
  CHECK(small.pages.size() > 5);
  CHECK(small.bleeding_texels(3) == 0);
  CHECK(small.straying_triangles() == 0);
  CHECK(bake(box, map, "--format bc1").bleeding_texels(1, 4) == 0);
  CHECK(bake(box, map, "--format astc6x6 --padding 0").bleeding_texels(0, 6) == 0);
  const Image page = bake(box, map, "--power-of-two --no-mesh").pages.at(0).at("light");
  CHECK(std::has_single_bit(page.texel_count()));
  CHECK_FALSE(exists(box / "out/room/map.glb"));
  CHECK(bake(box, source_map(room), "--page-size 12").light_error("light", room_light()) <
        stored_error);

  const Outcome outcome = box.run("kiln-lightmap maps -o tiny --page-size 8");
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.err, "face 0 takes 11x9 luxels with its padding; use --page-size 12"));
}

TEST_CASE("kiln-lightmap: the index disowns a mesh that an earlier bake left behind") {
  const Sandbox box;
  CHECK(bake(box, source_map(room)).index.at("mesh").string() == "map.glb");
  box.must_run("kiln-lightmap maps/room.bsp -o out --no-mesh --padding 4");
  CHECK(BakedMap(box / "out/room").index.at("mesh").dump() == "null");
}

TEST_CASE("kiln-lightmap: mips end before they would bleed") {
  const Sandbox box;
  samples::MapScene scene = samples::courtyard(12);
  scene.light = [](glm::vec3 /*point*/, glm::vec3 normal) { return normal / 4.0F + 0.5F; };
  BakedMap map = bake(box, source_map(scene), "--mips --padding 4");
  const Texture texture = box.texture("out/room/page0_light.ktx2").texture;
  REQUIRE(texture.levels.size() == 4);
  map.pages[0]["last"] = texture.levels.back().front();
  const auto faces_up = [](const MapTriangle& triangle) { return triangle.area().z > 0; };
  CHECK(map.light_error(
            "last", [](glm::vec3) { return glm::vec3(0.5, 0.5, 0.75); }, faces_up) < stored_error);
}

TEST_CASE("kiln-lightmap: a large map fills its pages and has the same bytes on any threads") {
  const Sandbox box;
  const Bytes bytes = source_map(samples::courtyard(200));
  const BakedMap map = bake(box, bytes, "--page-size 256 -j 1");
  CHECK(map.occupancy(1) >= 0.85);
  const Outcome again = box.must_run("kiln-lightmap maps -o again --page-size 256 -j 4 --json");
  CHECK(again.job().at("stats").at("occupancy").number() == Approx(map.occupancy(1)));
  for (const std::string& name : box.files("out/room")) {
    CHECK((box.bytes("out/room/" + name) == box.bytes("again/room/" + name)));
  }
}

TEST_CASE("kiln-lightmap: an unlit map gets its mesh and a broken one leaves nothing") {
  const Sandbox box;
  Bytes cut = source_map(room);
  cut.resize(cut.size() - 100);
  box.write("maps/cut.bsp", cut);
  box.write("maps/unlit.bsp", source_map(room, {.has_hdr = false}));
  const Outcome outcome = box.run("kiln-lightmap maps -o out --preview 'out/{stem}.png'");
  CHECK(outcome.status == 1);
  CHECK(contains(outcome.err, "cut.bsp: lump 58 (HDR faces) lies"));
  CHECK(contains(outcome.err, "unlit.bsp: the map has no lighting"));
  CHECK(box.files("out") == Names{"unlit.png", "unlit/lightmaps.json", "unlit/map.glb"});
  CHECK_FALSE(exists(box / "out/cut"));
  const BakedMap unlit(box / "out/unlit");
  CHECK(unlit.pages.empty());
  check_room_mesh(unlit);
}

TEST_CASE("kiln-lightmap: inspect names the variant and each set and draws the same preview") {
  const Sandbox box;
  const BakedMap map =
      bake(box, source_map(room, {.version = 21, .l4d2_order = true, .has_ldr = true}),
           "--preview baked.png");
  const Json stats = box.must_run("kiln-inspect maps --json --preview seen.png").job().at("stats");
  CHECK(stats.at("kind").string() == "map");
  CHECK(stats.at("features").dump() == R"(["l4d2-order"])");
  for (const char* set : {"hdr", "ldr"}) {
    CHECK(stats.at("sets").at(set).at("lit_faces").integer() == 5);
    CHECK(stats.at("sets").at(set).at("tiling").at("exact").boolean());
  }
  CHECK(stats.at("sets").at("ldr").at("origin").string() == "lump 8 (lighting)");
  CHECK((box.bytes("seen.png") == box.bytes("baked.png")));
  const Image preview = box.image("seen.png");
  const Json& door = map.index.at("faces").at(3);
  const std::string_view color = text_of(
      {map.pages[0].at("embedded").texel(door.at("x").integer(), door.at("y").integer()), 3});
  CHECK(contains(text_of(preview.bytes()), color));
}

}  // namespace kiln::test
