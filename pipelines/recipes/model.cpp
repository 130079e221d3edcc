#include "kiln/formats/gltf/scene_writer.hpp"
#include "kiln/pipelines/recipes/common/clip_files.hpp"
#include "kiln/pipelines/recipes/common/model_textures.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln {
namespace {

void expand(Expansion& expansion) {
  for (Job& job : list_clip_folders(expansion)) add_with_textures(expansion, std::move(job));
}

void bake_model(Bake& bake) {
  Character character = read_character(bake, bake.job.inputs);
  ship_textures(bake, character);
  bake.outputs.write(bake.job.output,
                     [&](ByteSink& sink) { gltf::write_scene(character.model, sink); });
}

}  // namespace

Recipe model_recipe() {
  return with_model_textures({.name = "model",
                              .summary = "Turn any model into a small, standard GLB",
                              .examples = {"knight.fbx -o knight.glb"},
                              .inputs = Recipe::Inputs::joinable,
                              .input_extensions = model_extensions(),
                              .output_extensions = glb_extension(),
                              .options = {&scale_option, &clips_option, &in_place_option},
                              .expand = expand,
                              .bake = bake_model,
                              .overrides = {&scale_option}});
}

}  // namespace kiln
