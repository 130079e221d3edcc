#pragma once

#include "kiln/core/image.hpp"
#include "kiln/recolor/palette.hpp"

// Recolouring from the textbook, in doubles and one texel at a time. Masks are gray, at full size.
namespace kiln::test {

/// Weighted by the mask, in 8-bit steps.
struct ZoneMeans {
  std::array<double, 3> color{};
  double gray_deviation = 0;
};

ZoneMeans zone_means(const Image& image, const Image& mask);

Image recolor_slowly(const Image& image, const std::vector<std::pair<Image, ZoneColor>>& zones);

}  // namespace kiln::test
