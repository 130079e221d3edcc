#pragma once

#include "kiln/core/bytes.hpp"
#include "kiln/core/image.hpp"

namespace kiln {

/// A lossy WebP file, to look at and no more. `picture` is 8-bit RGB.
Bytes encode_thumbnail(const Image& picture);

}  // namespace kiln
