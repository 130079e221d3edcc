#pragma once

#include "kiln/core/image.hpp"

// Made-up equirects in linear floats. The size is the width.
namespace kiln::samples {

/// Sky, chequered ground, and a sun that holds about half of the flux.
Image sunny_sky(int size);
/// Two large soft boxes and a strip light, in a room that is a million times darker.
Image studio(int size);

}  // namespace kiln::samples
