#include "kiln/pipelines/recipes/common/clip_files.hpp"
#include "kiln/pipelines/recipes/common/model_textures.hpp"
#include "kiln/pipelines/recipes/common/shipping.hpp"
#include "kiln/pipelines/recipes/mrm/inputs.hpp"
#include "kiln/pipelines/recipes/mrm/matching.hpp"
#include "kiln/pipelines/recipes/mrm/options.hpp"
#include "kiln/pipelines/recipes/mrm/outputs.hpp"
#include "kiln/pipelines/recipes/mrm/parts.hpp"
#include "kiln/pipelines/recipes/recipes.hpp"

namespace kiln::mrm_tool {
namespace {

using namespace mrm;
using mesh::MultiMesh;

/// Players of this file have been promised steps and straight lines.
void linearize_clips(Bake& bake, scene::Scene& model) {
  bool has_cubic_keys = false;
  for (scene::Clip& clip : model.clips) {
    for (scene::Channel& channel : clip.channels) {
      if (channel.interpolation != scene::Interpolation::cubic) continue;
      channel = linearized(channel);
      has_cubic_keys = true;
    }
  }
  if (has_cubic_keys) {
    bake.warn(bake.input(), "its cubic-spline keys become linear ones, 60 to a second");
  }
}

void bake_mrm(Bake& bake) {
  Character character = read_parts(bake, bake.job.inputs, Textures::read);
  linearize_clips(bake, character.model);
  const std::vector<mesh::Border> borders =
      mesh::survey_borders(character.model, bake.options.find(tolerance).value_or(0));
  const JunctionFile file = junctions_for(bake, character, borders);
  std::vector<MultiMesh> parts = reduce_parts(bake, character, borders, file);
  write_outputs(bake, character, parts, file);
  report_parts(bake, character, parts, file);
  bake.stats["clips"] = with_velocities(describe_clips(character.model), character);
}

}  // namespace

Recipe recipe() {
  return with_model_textures(
      {.name = "mrm",
       .summary = "Bake levels of detail that blend without a pop, in parts that stay sealed",
       .examples = {"knight.glb -o knight_mrm.glb --preview levels.png",
                    "knight.glb -o knight_mrm.glb --profile web",
                    "rock.obj -o rock.glb --ratios 1,0.5,0.25 --lod-out rock_lods.glb",
                    "torso.fbx leg.fbx -o baked --save-junctions body.json",
                    "boot.fbx -o baked --junctions body.json"},
       .inputs = Recipe::Inputs::joinable,
       .input_extensions = model_extensions(),
       .output_extensions = glb_extension(),
       .options = with_geometry_options(all_options()),
       .internal_options = {&shared_junctions, &level_files},
       .check = check,
       .expand = expand,
       .bake = bake_mrm,
       .overrides = overrides()});
}

}  // namespace kiln::mrm_tool
