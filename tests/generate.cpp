// kiln-generate demo FOLDER      writes the sources of the demo project
// kiln-generate NAME SIZE FILE   writes one sample, for the benchmark
#include <map>

#include "kiln/formats/files/output_set.hpp"
#include "kiln/formats/textures/write_texture.hpp"
#include "kiln/pipelines/recipe/option.hpp"
#include "kiln/tests/samples/cloister.hpp"
#include "kiln/tests/samples/maps.hpp"
#include "kiln/tests/samples/meshes.hpp"
#include "kiln/tests/samples/packs.hpp"
#include "kiln/tests/samples/rigs.hpp"
#include "kiln/tests/samples/skies.hpp"
#include "kiln/tests/samples/source_game.hpp"
#include "kiln/tests/samples/textures.hpp"

namespace kiln {
namespace {

void stage(OutputSet& outputs, const Path& path, Image image) {
  const Texture texture(std::move(image));
  outputs.write(path, [&](ByteSink& sink) {
    write_texture(texture, {container_for(extension_of(path)).value_or(Container::png)}, sink);
  });
}

/// As Mixamo gives a character: a body without clips, and each clip in a file without a mesh, in
/// centimetres and under the same name.
void stage_hero(OutputSet& outputs, const Path& folder) {
  scene::Scene body = samples::character(3000);
  body.clips.clear();
  outputs.write(folder / "hero.glb",
                samples::glb_of(restyled(body, samples::RigStyle{"mixamorig:"})));
  const scene::Scene actor = restyled(samples::walker({0, 0, 1.5F}),
                                      samples::RigStyle{"mixamorig:", {.scale = scene::vec3(100)}});
  for (const auto& [clip, file] :
       {std::pair("Walk", "clips/walk.glb"), {"Wave", "clips/wave.glb"}}) {
    scene::Scene take = samples::clips_of(actor, {clip});
    take.clips[0].name = "mixamo.com";
    outputs.write(folder / file, samples::glb_of(take));
  }
}

void stage_demo(OutputSet& outputs, const Path& folder) {
  stage(outputs, folder / "textures/brick.png", samples::brick_albedo(128));
  stage(outputs, folder / "textures/brick_n.png", samples::brick_normals(128));
  stage(outputs, folder / "textures/brick_r.png", samples::brick_roughness(128));
  stage(outputs, folder / "textures/dirt.tga", samples::dirt(64));
  stage(outputs, folder / "cutouts/fence.png", samples::fence(128));
  stage(outputs, folder / "skies/noon.hdr", samples::sunny_sky(256));
  outputs.write(folder / "maps/courtyard.bsp", source_map(samples::courtyard(9)));
  outputs.write(folder / "packs/yard.pk3", samples::yard_pack());
  samples::MapScenery scenery = samples::depot_scenery();
  scenery.cubemaps.resize(1);  // The other is unbuilt, and would get a warning.
  outputs.write(folder / "packs/depot.zip",
                samples::pk3_of(depot_game(samples::depot_faces(), scenery)));
  stage(outputs, folder / "masks/brick_face.png", samples::brick_mask(128));
  stage(outputs, folder / "masks/brick_mortar.png", samples::mortar_mask(128));
  outputs.write(folder / "characters/figure.glb", samples::glb_of(samples::character(2400)));
  outputs.write(folder / "characters/clogs.glb",
                samples::glb_of(samples::character(2400, {"clogs"})));
  stage_hero(outputs, folder / "hero");
  outputs.write(folder / "downloads/cloister.zip", samples::pk3_of(samples::cloister_game()));
}

void stage_sample(OutputSet& outputs, const std::string& name, int size, const Path& path) {
  if (name == "map") {
    return outputs.write(path, source_map(samples::courtyard(size), {.version = 25}));
  }
  if (name == "cso2-map") {
    samples::MapScene scene = samples::courtyard(size);
    scene.entities = R"({"classname" "worldspawn"}
        {"classname" "info_player_start" "origin" "240 40 0" "angles" "0 180 0"}
        {"classname" "info_player_start" "origin" "200 300 0"})";
    return outputs.write(path, source_map(scene, {.version = 100, .has_four_images = true}));
  }
  if (name == "quake-map") {
    return outputs.write(path, quake_map(samples::courtyard(size), samples::QuakeVariant::quake));
  }
  if (name == "character") return outputs.write(path, samples::glb_of(samples::character(size)));
  if (name == "wreath") {
    return outputs.write(path, samples::glb_of(samples::model_of({samples::wreath(size)})));
  }
  const std::map<std::string, Image (*)(int)> images{
      {"albedo", samples::brick_albedo}, {"normals", samples::brick_normals},
      {"sky", samples::sunny_sky},       {"studio", samples::studio},
      {"gray", samples::dirt},           {"face", samples::brick_mask},
      {"mortar", samples::mortar_mask}};
  if (!images.contains(name)) refuse("there is no sample '{}'", name);
  stage(outputs, path, images.at(name)(size));
}

void generate(const std::vector<std::string>& words) {
  OutputSet outputs;
  if (words.size() == 2 && words[0] == "demo") {
    stage_demo(outputs, words[1]);
  } else if (words.size() == 3) {
    stage_sample(outputs, words[0], parse_integer(words[1], {1, 1 << 24}), words[2]);
  } else {
    refuse("usage: kiln-generate demo FOLDER | NAME SIZE FILE");
  }
  outputs.commit();
}

}  // namespace
}  // namespace kiln

int main(int argc, char** argv) {
  try {
    kiln::generate({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    std::fputc('\n', stderr);
    return 1;
  }
}
