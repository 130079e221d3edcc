#pragma once

#include "kiln/core/texture.hpp"
#include "kiln/formats/models/pictures/treatment.hpp"

namespace kiln::pictures {

/// The file for a texture of RGB or RGBA that has its final size, with the codec's settings chosen
/// by what it holds.
Bytes encode(const Texture& texture, const Treatment& treatment);

}  // namespace kiln::pictures
