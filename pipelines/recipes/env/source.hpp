#pragma once

#include "kiln/ibl/sphere.hpp"
#include "kiln/pipelines/recipe/recipe.hpp"

namespace kiln::env {

/// The job's one picture, in any known layout, or its six faces. Texels that are no radiance are
/// repaired, with a warning. `rgbm` is the range of an 8-bit source whose alpha scales its colour.
Environment read_source(Bake& bake, std::optional<float> rgbm);

}  // namespace kiln::env
