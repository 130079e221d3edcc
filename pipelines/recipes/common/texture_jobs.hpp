#pragma once

#include "kiln/formats/models/pictures/treatment.hpp"
#include "kiln/pipelines/recipe/expansion.hpp"
#include "kiln/scene/scene.hpp"

// The textures of any scene, as they are shipped. Each is the job of a helper, and its output is
// named after its sources' bytes and what is done to them. So all scenes of a build that ask for
// the same share one job, and an edit leaves the other jobs as they are.
//
// A picture may hold an image file of any kind, if it has no MIME type.
namespace kiln {

extern const Option<pictures::Format> textures_option;
extern const Option<int> texture_loss_option;

/// `--textures`, `--max-size`, `--lossy`, `--quality` and `--profile`, and what they say.
OptionList texture_options();
pictures::Settings picture_settings_of(const Job& job);

/// `recipe`, with that helper, and with those of the options for textures that it lacks.
Recipe with_texture_jobs(Recipe recipe);

/// Whether the job's options ask for more than to keep each picture. Throws a usage error for
/// options that do not go together.
bool converts_textures(const Job& job);

/// Adds the jobs for the scene's textures, and has `job`, which is yet to be added, wait for them.
/// Each picture's `source` is a whole path, from which a job can read the same image.
void add_texture_jobs(Expansion& expansion, const scene::Scene& model, Job& job);

/// Puts the results of those jobs in the place of the scene's pictures, and notes `stats.textures`.
/// What no job has made, such as packed maps under `keep`, is made on the spot.
void ship_scene_textures(Bake& bake, scene::Scene& model);

}  // namespace kiln
