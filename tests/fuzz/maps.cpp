#include <fmt/format.h>

#include "kiln/formats/bsp/read_map.hpp"
#include "kiln/tests/fuzz/targets.hpp"
#include "kiln/tests/samples/archives.hpp"
#include "kiln/tests/samples/map_parts.hpp"

namespace kiln::fuzz {
namespace {

using samples::QuakeVariant;

/// The second file is its .lit, or any other side file.
void parse_map_and_side_file(ByteView input) {
  const FilePair pair(input);
  const PairSource source(pair, "maps/a.bsp");
  FileReader files(source);
  bsp::read_map({pair.first, "maps/a.bsp", files},
                {.patch_steps = 2, .sum_styles = true, .guess_direction = true});
  bsp::survey_map(pair.first);
}

/// A few small faces: light would be most of a larger map's bytes, and any value of it is valid.
samples::MapScene closet() {
  samples::MapScene scene = samples::test_room();
  scene.faces.assign(4, {{}, {1, 0, 0}, {0, 1, 0}, {32, 32}});
  scene.faces[0].styles = {0, 5};
  scene.faces[0].is_bumped = true;
  scene.faces[1].dent = 8;
  scene.faces[2].material = "sky1";
  scene.faces[2].styles = {};
  scene.faces[3].model = 1;
  scene.bounds[1] = {64, 32, 32};
  scene.light_grid = {{9, 9, 9, 9, 9, 9, 30, 60}, {}};
  return scene;
}

Seeds quake_maps() {
  const samples::MapScene scene = closet();
  Seeds seeds;
  using enum QuakeVariant;
  for (const QuakeVariant variant : {quake, bsp2, goldsrc, blue_shift, quake2, qbism}) {
    seeds.push_back(quake_map(scene, variant));
  }
  for (const char* lump : {"RGBLIGHTING", "LIGHTING_E5BGR9", "LMSHIFT", "DECOUPLED_LM"}) {
    seeds.push_back(quake_map(scene, quake, {lump}));
  }
  for (const bool hdr : {false, true}) {
    seeds.push_back(FilePair::join(seeds[0], lit_file(scene, hdr)));
  }
  return seeds;
}

Seeds quake3_maps() {
  const samples::MapScene scene = closet();
  return {quake3_map(scene, "IBSP", {quake3_page(scene, 128)}), quake3_map(scene, "IBSP", {}, -3),
          quake3_map(scene, "RBSP", {}), quake3_map(scene, "FBSP", {})};
}

Seeds source_maps() {
  Seeds seeds;
  for (const samples::SourceVariant& variant :
       std::initializer_list<samples::SourceVariant>{{.has_ldr = true},
                                                     {.order = std::endian::big},
                                                     {.version = 21, .l4d2_order = true},
                                                     {.version = 21, .shadow_bytes = 4},
                                                     {.version = 25},
                                                     {.pack = samples::pack_lzma}}) {
    seeds.push_back(source_map(closet(), variant));
  }
  return seeds;
}

Seeds titanfall_maps() { return {samples::titanfall_map(29, 4), samples::titanfall_map(37, 9)}; }

/// The input is the entity lump of a sound map of each game.
void parse_entities(ByteView input) {
  samples::MapScene scene = closet();
  scene.entities = text_of(input);
  for (const Bytes& map :
       {quake_map(scene, QuakeVariant::quake), quake_map(scene, QuakeVariant::goldsrc),
        quake_map(scene, QuakeVariant::quake2), quake3_map(scene, "IBSP", {}), source_map(scene)}) {
    FileReader files(no_files());
    bsp::read_map({map, "maps/a.bsp", files}, {.patch_steps = 2, .sum_styles = true});
  }
}

Seeds entity_lumps() {
  Seeds seeds{entity_lump(closet())};
  for (
      const std::string_view keys :
      {R"("classname" "func_door" "spawnflags" "1" "angle" "-1" "lip" "4" "movedir" "0 90 0")",
       R"("classname" "func_door_rotating" "spawnflags" "67" "distance" "45" "angles" "1 2 3")",
       R"("classname" "func_plat" "height" "9" "rendermode" "2" "renderamt" "99" "alpha" "0.5")",
       R"("classname" "func_tracktrain" "target" "a" "gametypefilter" "-race" "StartDisabled" "0")"}) {
    seeds.push_back(copy_of(fmt::format(R"(// A comment.
{{ "classname" "worldspawn" "_sunlight" "200" "_sun_mangle" "30 -60 0" "wad" "a.wad;b.wad" }}
{{ "model" "*1" {} }}
{{ "classname" "light" "targetname" "a" "target" "b" "_light" "255 128 0 200" "style" "32" "delay" "2" }}
{{ classname info_player_intermission targetname b target a origin "8 16 24" }}
{{ "classname" "light_spot" "style" "33" "spawnflags" "1" "_cone" "30" "pitch" "-90" }}
)",
                                        keys)));
  }
  return seeds;
}

}  // namespace

Targets map_targets() {
  return {
      {"quake", parse_map_and_side_file, quake_maps},
      {"quake3", parse_map_and_side_file, quake3_maps},
      {"source", parse_map_and_side_file, source_maps},
      {"titanfall", parse_map_and_side_file, titanfall_maps},
      {"entities", parse_entities, entity_lumps, true},
  };
}

}  // namespace kiln::fuzz
