#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "kiln/tests/samples/source_scenery.hpp"
#include "kiln/tests/support/baked_map.hpp"
#include "kiln/tests/support/images.hpp"
#include "kiln/tests/support/packs.hpp"
#include "kiln/tests/support/test.hpp"

// The light and the mesh as a game shows them at its start.
namespace kiln::test {
namespace {

using glm::vec3;
using samples::layer_gain;
using samples::QuakeVariant;
using MapTriangle = BakedMap::Triangle;

const vec3 dim(0.2F, 0.4F, 0.08F);
constexpr double step = 1.0 / 255;

/// A floor of 128 x 32 with one colour, and these styles.
samples::MapScene hall(std::vector<int> styles = {0}, std::string_view entities = "") {
  return {.faces = {{{}, {1, 0, 0}, {0, 1, 0}, {128, 32}, "floor", std::move(styles)}},
          .light = [](vec3 /*point*/, vec3 /*normal*/) { return dim; },
          .entities = fmt::format("{{ classname worldspawn }} {}", entities)};
}

Bytes arena(const samples::MapScene& scene, std::string_view magic = "IBSP") {
  return quake3_map(scene, magic, {quake3_page(scene, 128)});
}

auto everywhere(vec3 value) {
  return [=](vec3 /*point*/) { return value; };
}

struct Baked : BakedMap {
  Json job;
  std::string warnings() const { return job.at("warnings").dump(); }
};

Baked bake(ByteView map, const std::string& options = "") {
  const Sandbox box;
  box.write("hall.bsp", map);
  Json job = box.must_run("kiln-lightmap hall.bsp -o out --json " + options).job();
  return {BakedMap(box / "out/hall"), std::move(job)};
}

constexpr std::string_view switches =
    "{ classname light style 32 spawnflags 1 } { classname light style 33 }";

}  // namespace

TEST_CASE("kiln-lightmap: the layer start and the mesh have the styles that are on") {
  const samples::MapScene scene = hall({32, 0, 33}, switches);
  const auto sum = everywhere(dim * (layer_gain(1, 0) + layer_gain(2, 0)));
  for (const QuakeVariant variant :
       {QuakeVariant::quake, QuakeVariant::goldsrc, QuakeVariant::quake2}) {
    CAPTURE(variant);
    const Baked summed = bake(quake_map(scene, variant), "--sum-styles --to png");
    CHECK(summed.layer_names() == Names{"light", "light1", "light2", "start"});
    CHECK(summed.light_error("start", sum) < step);
    CHECK(summed.bleeding_texels(1) == 0);
    const Baked plain = bake(quake_map(scene, variant), "--to png");
    CHECK(plain.layer_names() == Names{"light", "light1", "light2"});
    CHECK(plain.light_error("light", everywhere(dim)) < step);
    CHECK(plain.light_error("embedded", sum) < step);
  }
  samples::MapScene bumped = scene;
  bumped.faces[0].is_bumped = true;
  const Baked source = bake(source_map(bumped), "--sum-styles");
  CHECK(source.index.at("pages").at(0).at("layers").at("start").at("encoding") == Json("linear"));
  CHECK(source.light_error("start", sum) < step);
  CHECK(bake(arena(scene), "--sum-styles").light_error("start", everywhere(dim)) < step);
  CHECK(bake(quake_map(hall({32}, switches), QuakeVariant::quake))
            .light_error("embedded", everywhere(vec3(0))) == 0);
}

TEST_CASE("kiln-lightmap: a sum past white is cut off, or in Quake 2 scaled back") {
  samples::MapScene scene = hall({0, 33});
  scene.light = [](vec3 /*point*/, vec3 /*normal*/) { return vec3(1, 0.4F, 0); };
  const auto error = [&](QuakeVariant variant, float green) {
    return bake(quake_map(scene, variant), "--sum-styles")
        .light_error("start", everywhere({1, green, 0}));
  };
  CHECK(error(QuakeVariant::goldsrc, 0.4F * (1 + layer_gain(1, 0))) < step);
  CHECK(error(QuakeVariant::quake2, 0.4F) < step);
}

TEST_CASE("kiln-lightmap: the written light times the gain is the engine's, whatever the options") {
  const auto red_of = [](const Bytes& map, const std::string& options) {
    const Baked baked = bake(map, options);
    return baked.pages.at(0).at("light").value(1, 1, 0) * baked.index.at("gain").number();
  };
  for (const char* options : {"", "--overbright 1", "--to png"}) {
    CAPTURE(options);
    CHECK(red_of(arena(hall()), options) == Approx(0.8));
    CHECK(red_of(arena(hall({0}, "{ classname weapon_nex }")), options) == Approx(0.4));
    CHECK(red_of(quake_map(hall(), QuakeVariant::quake), options) == Approx(0.4));
    CHECK(red_of(quake_map(hall(), QuakeVariant::goldsrc), options) == Approx(0.4));
  }
  CHECK(red_of(source_map(hall()), "--exposure 2") == Approx(0.2).margin(step));
  for (const char* options : {"--to png", "--to png --exposure 2"}) {
    CHECK(red_of(source_map(hall()), options) == Approx(std::pow(0.2, 1 / 2.2)).margin(2 * step));
  }
  CHECK(bake(samples::titanfall_map(37, 0)).index.at("gain").is_null());
  CHECK(bake(source_map(hall(), {.has_hdr = false})).index.at("gain").is_null());
}

TEST_CASE("kiln-lightmap: the mesh has vertex alpha, and stays opaque") {
  samples::MapScene scene = hall();
  scene.faces[0].dent = 4;
  scene.faces[0].alpha = 51;
  for (const Bytes& bytes : {arena(scene), source_map(scene)}) {
    const Baked map = bake(bytes);
    CHECK(map.triangles.at(0).corners[0].alpha == Approx(0.2));
    CHECK(map.triangles.at(0).corners[0].color == vec3(1));
    CHECK(map.gltf.at("materials").at(0).find("alphaMode") == nullptr);
  }
  CHECK_FALSE(bake(arena(hall())).triangles.at(0).corners[0].color);
}

TEST_CASE("kiln-lightmap: a guessed direction leans from the normal towards the grid's") {
  samples::MapScene scene = hall();
  scene.entities = R"({ classname worldspawn gridsize "128 32 16" })";
  scene.bounds = {vec3(-100, 0, 0), vec3(200, 40, 20)};
  // Two points along each axis. Those on the floor's level are in solid.
  const auto guess = [&](std::array<uint8_t, 8> west, std::array<uint8_t, 8> east,
                         std::string_view magic = "IBSP") {
    scene.light_grid = {{}, {}, {}, {}, west, east, west, east};
    return bake(arena(scene, magic), "--guess-direction");
  };
  const auto stored = [](vec3 direction) { return normalize(direction) / 2.0F + 0.5F; };
  // 45 degrees from +Z, so n + (n . d) d is (0.5, 0, 1.5) towards +X.
  constexpr std::array<uint8_t, 8> from_east{0, 0, 0, 9, 9, 9, 32, 0};
  constexpr std::array<uint8_t, 8> from_north{9, 9, 9, 0, 0, 0, 32, 64};
  constexpr std::array<uint8_t, 8> from_below{9, 9, 9, 9, 9, 9, 96, 0};
  for (const char* magic : {"IBSP", "RBSP"}) {
    const Baked map = guess(from_east, from_north, magic);
    CHECK(map.warnings() == "[]");
    CHECK(map.job.at("stats").at("guessed_direction").boolean());
    CHECK(map.light_error("direction", [&](vec3 point) {
      const vec3 d = normalize(mix(vec3(1, 0, 1), vec3(0, 1, 1), point.x / 128));
      return stored(vec3(0, 0, 1) + d.z * d);
    }) < step);
    // The luxels next to the floor's are filled too, for bilinear samples at its rim.
    const Image& page = map.pages[0].at("direction");
    CHECK(texel_of(page, 0, 3) == texel_of(page, 0, 2));
    CHECK(page.value(0, 4, 2) == 0);
  }
  const Image beside_wall = guess(from_east, {}).pages[0].at("direction");
  CHECK(texel_of(beside_wall, 7, 1) == texel_of(beside_wall, 0, 1));
  CHECK(guess(from_below, from_below).light_error("direction", everywhere(stored({0, 0, 1}))) <
        step);
  CHECK(guess({}, {}).light_error("direction", everywhere(stored({0, 0, 1}))) < step);
  CHECK(bake(arena(scene), "--guess-direction --no-mesh").layer_names() ==
        Names{"light", "direction"});
}

TEST_CASE("kiln-lightmap: no direction is guessed beside a deluxemap, or without a grid") {
  samples::MapScene scene = hall();
  const Image south = solid_image(128, 128, {Channels::rgb}, {0.5, 0, 0.5});
  const Baked deluxe =
      bake(quake3_map(scene, "IBSP", {quake3_page(scene, 128), south}), "--guess-direction");
  CHECK(deluxe.warnings() == "[]");
  CHECK_FALSE(deluxe.job.at("stats").at("guessed_direction").boolean());
  CHECK(max_difference(deluxe.pages[0].at("direction"), south) == 0);

  scene.light_grid.resize(2);
  for (const Bytes& bytes : {arena(hall()), arena(scene), source_map(scene)}) {
    const Baked map = bake(bytes, "--guess-direction");
    CHECK(contains(map.warnings(), "no direction is guessed"));
    CHECK(map.layer_names() == Names{"light"});
  }
}

TEST_CASE("kiln-lightmap: a map whose props or whole mesh are left out says so") {
  const Bytes furnished = samples::with_scenery(
      source_map(hall({0}, "{ classname prop_physics model models/a.mdl }")), {.props = {{}, {}}});
  CHECK(contains(bake(furnished).warnings(), "the mesh lacks its 3 props"));
  CHECK(bake(furnished, "--no-mesh").warnings() == "[]");
  CHECK(
      contains(bake(samples::with_scenery(source_map(hall()), {.props = {{}}, .prop_version = 99}))
                   .warnings(),
               "lacks its props, which cannot be counted"));
  const std::string_view models =
      "{ classname cycler model a.mdl } { classname env_sprite model a.spr }";
  CHECK(contains(bake(quake_map(hall({0}, models), QuakeVariant::goldsrc)).warnings(),
                 "its 1 prop\""));
  CHECK(bake(arena(hall({0}, "{ classname misc_model model a.md3 }"))).warnings() == "[]");

  const Sandbox box;
  samples::MapScene open = hall();
  open.faces[0].material = "sky1";
  box.write("pack/maps/open.bsp", source_map(open));
  box.write("pack/maps/furnished.bsp", furnished);
  box.write("pack/maps/titan.bsp", samples::titanfall_map(37, 0));
  const std::string messages = box.must_run("kiln-pack pack -o out").err;
  CHECK(contains(messages, "open.bsp: its mesh is empty"));
  CHECK(contains(messages, "furnished.bsp: the mesh lacks its 3 props"));
  CHECK(contains(messages, "titan.bsp: its mesh is left out"));
}

TEST_CASE("pack: a page that only a shader names is its surface's light, and takes --overbright") {
  const Sandbox box;
  samples::MapScene scene = hall();
  scene.faces[0].material = "hall/0123ABCD";
  box.write("pack/maps/hall.bsp", quake3_map(scene, "IBSP", {}, -3));
  box.write("pack/maps/hall/lm_0000.tga", quake3_page(scene, 128));
  box.write("pack/textures/wall.tga", gray_file(90));
  box.write("pack/scripts/q3map2_hall.shader",
            "hall/0123abcd\n{\n{\nmap maps/hall/lm_0000.tga\ntcGen lightmap\n}\n"
            "{\nmap textures/wall.tga\nblendFunc filter\n}\n}\n");
  CHECK_FALSE(contains(box.must_run("kiln-pack pack -o out --overbright 1").err, "warning"));
  CHECK(visible_files(box, "out/pack") == Names{"maps/hall/lightmaps.json", "maps/hall/map.glb",
                                                "maps/hall/page0_light.ktx2", "materials.json",
                                                "textures/wall.ktx2", "textures/wall_s.ktx2"});
  CHECK(material_in(box, "out/pack", "hall/0123ABCD").at("albedo") == Json("textures/wall.ktx2"));
  const BakedMap map(box / "out/pack/maps/hall");
  CHECK(map.light_error("light", everywhere(dim * 2.0F)) < step);
  CHECK(map.index.at("gain").number() == 2);

  box.write("pack/scripts/q3map2_hall.shader",
            "hall/0123abcd\n{\n{\nmap $lightmap\n}\n"
            "{\nmap maps/hall/lm_0000.tga\nblendFunc add\ntcGen lightmap\n}\n}\n");
  CHECK(contains(box.must_run("kiln-pack pack -o styled").err,
                 "light styles in the shaders of 1 material"));
  CHECK(BakedMap(box / "styled/pack/maps/hall").pages.empty());

  CHECK(box.run("kiln-pack pack -o no --target ioq3 --overbright 1").status == 2);
  CHECK(box.run("kiln-lightmap pack/maps -o no --material-page material=a").status == 2);
}

TEST_CASE("kiln-lightmap: a turned brush of a made Source map stands where its engine has it") {
  REQUIRE_CORPUS();
  const Baked map = bake(read_bytes(corpus() / "cases/packs/turned_brush.bsp"));
  vec3 low(1e9);
  vec3 high(-1e9);
  for (const MapTriangle& triangle : map.triangles) {
    for (const BakedMap::Corner& corner : triangle.corners) {
      if (corner.position.z < 100) continue;
      low = min(low, corner.position);
      high = max(high, corner.position);
    }
  }
  CHECK(low == vec3(-32, 64, 100));
  CHECK(high == vec3(0, 128, 100));
}

}  // namespace kiln::test
