#pragma once

#include "kiln/core/texture.hpp"
#include "kiln/runtime/fog.hpp"

namespace kiln::fog {

/// A bank of fog 32 units square and 4 high, over a floor of 4-unit squares, seen from above one
/// edge.
Image render_fog(const Texture::Level& slices, const Placement& placement, int width, int height);

/// One slice, twice across and twice down, which would show a seam.
Image tile_slice(const Image& slice);

}  // namespace kiln::fog
