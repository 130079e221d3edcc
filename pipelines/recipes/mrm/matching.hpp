#pragma once

#include "kiln/pipelines/recipe/expansion.hpp"
#include "kiln/pipelines/recipes/mrm/junction_survey.hpp"

// Separate inputs may be parts of one character. So an expansion surveys them all, once, and hands
// each job the junctions that it meets. A job is then baked again only if those change.
namespace kiln::mrm {

extern const Option<Json> shared_junctions;

void expand(Expansion& expansion);

/// The levels, and the junctions that the job's parts may meet: those that it was handed, or else
/// those among its own parts. Throws an `invalid` error for a part that does not fit.
JunctionFile junctions_for(Bake& bake, const Character& character,
                           std::span<const mesh::Border> borders);

}  // namespace kiln::mrm
