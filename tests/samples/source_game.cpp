#include "kiln/tests/samples/source_game.hpp"

#include <fmt/format.h>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vec4.hpp>

#include "kiln/tests/samples/archives.hpp"
#include "kiln/tests/samples/legacy_textures.hpp"
#include "kiln/tests/samples/studio_models.hpp"

namespace kiln::samples {
namespace {

using glm::vec2;
using glm::vec3;
using glm::vec4;

/// From a place in the picture, in 0..1, to a colour in 0..255.
using Paint = std::function<vec4(vec2)>;

Bytes painted_vtf(const Paint& paint, int faces = 1) {
  constexpr int side = 32;
  constexpr uint32_t has_alpha = 0x2000;
  Bytes texels;
  for (int i = 0; i < side * side; ++i) {
    const vec4 color = paint((vec2(glm::ivec2(i % side, i / side)) + 0.5F) / float{side});
    for (int c = 0; c < 4; ++c) texels.push_back(static_cast<uint8_t>(color[c]));
  }
  return vtf_texture({.width = side, .height = side, .faces = faces, .flags = has_alpha},
                     [&](int, int, int) { return texels; });
}

Paint boards(vec3 color) {
  return [=](vec2 at) { return vec4(color * (glm::fract(4 * at.y) < 0.125F ? 0.6F : 1.0F), 255); };
}

Paint disc(vec3 color) {
  return [=](vec2 at) { return vec4(color, distance(at, vec2(0.5F)) < 0.45F ? 255 : 0); };
}

/// Between the colours of the zenith and the ground.
Paint dusk(float top, float bottom) {
  return [=](vec2 at) {
    return mix(vec4(50, 90, 170, 255), vec4(250, 200, 150, 255), glm::mix(top, bottom, at.y));
  };
}

void add_material(PackFiles& files, const std::string& name, std::string_view shader,
                  const Paint& paint, std::string_view more = {}) {
  const std::string text = fmt::format("{}\n{{\n$basetexture \"{}\"\n{}\n}}\n", shader, name, more);
  files.emplace_back("materials/" + name + ".vmt", Bytes(text.begin(), text.end()));
  files.emplace_back("materials/" + name + ".vtf", painted_vtf(paint));
}

}  // namespace

MapScene depot_faces() {
  MapScene scene = courtyard(4);
  scene.faces.push_back({{0, 0, 256}, {0, 1, 0}, {1, 0, 0}, {512, 512}, "sky1", {}});
  scene.faces.push_back({{4872, -128, 28}, {1, 0, 0}, {0, 1, 0}, {256, 256}, "paving"});
  return scene;
}

MapScenery depot_scenery() {
  constexpr uint8_t half_bright = 93;  // (2 * 93 / 255)^2.2.
  return {.props = {{.origin = {200, 200, 0}},
                    {.origin = {240, 180, 0}, .angles = {0, 30, 0}, .skin = 1},
                    {.origin = {4960, -40, 28}}},
          .cubemaps = {{256, 256, 64}, {32, 32, 64}},
          .overlays = {{"depot/sign", {220, 228, 0}, 32, {0}}},
          .lamps = {{3, {}, {3.2F, 2.6F, 1.8F}, normalize(vec3(0.6F, 0.4F, -0.8F))}},
          .world_keys = R"("skyname" "dusk")",
          .entities = R"({"classname" "sky_camera" "origin" "5000 0 32" "scale" "16"}
{"classname" "info_player_start" "origin" "340 270 0" "angles" "15 210 0"}
{"classname" "infodecal" "texture" "depot/stain" "origin" "44 32 12"}
{"classname" "prop_dynamic" "model" "models/crate.mdl" "origin" "190 250 0" "modelscale" "0.5"})",
          .embedded_files = zip_archive(
              {{"sp_hdr_0.vhv", crate_light({.gray = half_bright})},
               {"materials/maps/depot/c256_256_64.vtf", painted_vtf(dusk(0.5F, 0.5F), 7)}})};
}

PackFiles depot_game(const MapScene& faces, const MapScenery& scenery) {
  const auto [mdl, vvd, vtx] = studio_crate();
  PackFiles files{{"maps/depot.bsp", with_scenery(source_map(faces), scenery)},
                  {"models/crate.mdl", mdl},
                  {"models/crate.vvd", vvd},
                  {"models/crate.dx90.vtx", vtx}};
  constexpr std::string_view brush = "LightmappedGeneric";
  add_material(files, "paving", brush, boards({120, 120, 110}));
  add_material(files, "roof", brush, boards({130, 70, 60}));
  add_material(files, "wall", brush, boards({150, 130, 100}));
  add_material(files, "depot/sign", brush, disc({220, 180, 20}), "$translucent 1");
  add_material(files, "depot/stain", brush, disc({30, 60, 30}),
               "$translucent 1 $decal 1 $decalscale 0.5");
  constexpr std::string_view model = "VertexLitGeneric";
  add_material(files, "models/crate/side", model, boards({170, 120, 60}));
  add_material(files, "models/crate/rust", model, boards({150, 60, 30}));
  add_material(files, "models/crate/lid", model, boards({200, 170, 110}));
  for (const std::string side : {"rt", "lf", "bk", "ft", "up", "dn"}) {
    add_material(files, "skybox/dusk" + side, "UnlitGeneric",
                 dusk(side == "dn" ? 1 : 0, side == "up" ? 0 : 1));
  }
  return files;
}

}  // namespace kiln::samples
