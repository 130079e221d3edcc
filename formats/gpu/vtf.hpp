#pragma once

#include "kiln/formats/textures/decoded_texture.hpp"

namespace kiln {

/// Valve's textures, 7.0 to 7.6 and those of the Xbox 360. Of several frames it reads the first.
DecodedTexture decode_vtf(ByteView bytes);

}  // namespace kiln
