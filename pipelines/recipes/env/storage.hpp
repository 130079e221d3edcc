#pragma once

#include <vector>

#include "kiln/formats/textures/write_texture.hpp"
#include "kiln/ibl/sphere.hpp"
#include "kiln/pipelines/recipe/recipe.hpp"

// Between light in floats and what a pixel format keeps of it.
namespace kiln::env {

/// The levels as a texture. If it `spreads`, light that `encoding` cannot hold goes to the
/// neighbours, with a warning about `path`.
Texture fit_to_format(Bake& bake, const Path& path, std::vector<Environment> chain,
                      const EncodeOptions& encoding, bool spreads);

/// What a GPU would sample, once the texture is written.
std::vector<Environment> read_back(const Texture& texture, const SphereGrid& grid,
                                   const EncodeOptions& encoding);

}  // namespace kiln::env
