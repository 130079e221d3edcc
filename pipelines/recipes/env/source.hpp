#pragma once

#include "kiln/ibl/sphere.hpp"
#include "kiln/pipelines/recipe/recipe.hpp"

namespace kiln::env {

/// The job's one picture, in any known layout, or its six faces. Texels that are no radiance are
/// repaired, with a warning.
Environment read_source(Bake& bake);

}  // namespace kiln::env
