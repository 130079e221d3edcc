#pragma once

#include "kiln/pipelines/recipe/expansion.hpp"
#include "kiln/pipelines/recipes/pack/conversion.hpp"

namespace kiln::pack {

/// Adds a job for each map's GLB, and those for its looks and its probes.
void plan_scenes(Expansion& expansion, Conversion& conversion);

}  // namespace kiln::pack
