#pragma once

#include "kiln/formats/gpu/pixel_format.hpp"

namespace kiln {

/// A kind of machine, as far as the pixel formats that it samples go.
enum class Profile { desktop, mobile, web };

/// The format that suits images of this layout there.
const PixelFormat& profile_format(Profile profile, const Layout& layout);

}  // namespace kiln
