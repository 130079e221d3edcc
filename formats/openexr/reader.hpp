#pragma once

#include "kiln/formats/textures/decoded_texture.hpp"

namespace kiln {

/// Part of the module; others call it as `openexr().decode`.
DecodedTexture decode_exr(ByteView bytes);

}  // namespace kiln
