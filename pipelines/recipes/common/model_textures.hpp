#pragma once

#include "kiln/pipelines/recipe/expansion.hpp"
#include "kiln/pipelines/recipes/common/model_files.hpp"

// A model's textures as they are shipped. Each image is a job of its own, which the model's job
// waits for.
namespace kiln {

/// `recipe`, with the options and helpers for the textures of the models that it writes.
Recipe with_model_textures(Recipe recipe);

/// Adds a job that bakes a model to the expansion, with the jobs that encode its textures.
void add_with_textures(Expansion& expansion, Job job);

/// Puts the encoded textures in the place of the character's own.
void ship_textures(Bake& bake, Character& character);

}  // namespace kiln
