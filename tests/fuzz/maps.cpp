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
  bsp::read_map({pair.first, "maps/a.bsp", files}, {.patch_steps = 2});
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

/// The input is the entity lump of a sound map.
void parse_entities(ByteView input) {
  static const Bytes sound = quake_map(closet(), QuakeVariant::quake);
  Bytes map = sound;
  const std::array lump{static_cast<uint32_t>(sound.size()), static_cast<uint32_t>(input.size())};
  std::ranges::copy(bytes_of(lump), map.begin() + 4);
  samples::append(map, input);
  parse_map_and_side_file(map);
}

}  // namespace

Targets map_targets() {
  return {
      {"quake", parse_map_and_side_file, quake_maps},
      {"quake3", parse_map_and_side_file, quake3_maps},
      {"source", parse_map_and_side_file, source_maps},
      {"titanfall", parse_map_and_side_file, titanfall_maps},
      {"entities", parse_entities, [] { return Seeds{entity_lump(closet())}; }, true},
  };
}

}  // namespace kiln::fuzz
