#pragma once

#include "kiln/core/error.hpp"
#include "kiln/core/image.hpp"
#include "kiln/recolor/palette.hpp"

namespace kiln {

/// How much each texel of a `width` by `height` texture belongs to a zone, as 16-bit gray. The
/// picture may have any size, but throws unless it has the texture's proportions.
Image make_mask(const Image& picture, MaskReading reading, int width, int height,
                Warnings& warnings);

}  // namespace kiln
