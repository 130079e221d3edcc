#pragma once

#include "kiln/core/error.hpp"
#include "kiln/core/image.hpp"

namespace kiln {

/// The bitmaps of Windows and OS/2. Without masks, the fourth byte of 32 bits is taken for alpha.
Image decode_bmp(ByteView bytes, Warnings& warnings);

}  // namespace kiln
