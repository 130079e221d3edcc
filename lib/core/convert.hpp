#pragma once

#include <functional>

#include "kiln/core/image.hpp"
#include "kiln/core/planes.hpp"

namespace kiln {

/// The image in another layout. Missing channels are filled as by `expand_to_rgba`, and gray takes
/// red. Between sRGB and linear colour the values are converted; any other content keeps them.
Image convert(const Image& image, Layout layout);

/// As `convert`, for `count` rows from `first`.
Image convert_rows(const Image& image, int first, int count, Layout layout);

/// Builds an image on all threads. `fill(y, row)` writes stored values to the first channels of a
/// row that has four, the spare ones being scratch.
Image generate_image(int width, int height, Layout layout,
                     const std::function<void(int, Row)>& fill);

/// One channel as a gray image of data.
Image extract_channel(const Image& image, int channel);

void flip_vertically(Image& image);
void flip_horizontally(Image& image);

}  // namespace kiln
