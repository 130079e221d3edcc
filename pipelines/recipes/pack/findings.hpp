#pragma once

#include "kiln/pipelines/recipes/pack/conversion.hpp"

namespace kiln::pack {

/// The report's member `pack`: the packs, the maps, and what was decided for each image and why.
Json findings_of(const Conversion& conversion);

}  // namespace kiln::pack
