#pragma once

#include "kiln/ibl/sphere.hpp"

namespace kiln {

/// Each texel of `grid` is the mean of the source over the solid angle that it covers. So even
/// light stays even, and a sun of one texel keeps its flux wherever it lies.
Environment reproject(const Environment& source, const SphereGrid& grid);

}  // namespace kiln
