#pragma once

#include <span>
#include <string>
#include <vector>

#include "kiln/core/image.hpp"

// Pictures for people to look at. All that is returned here is 8-bit sRGB without alpha.
namespace kiln {

/// Opacity shows against a checkerboard, light above 1 is rolled off, and data shows as stored.
Image for_display(const Image& image);

/// For display, with its longer side brought to about `side`: shrunk by area, or enlarged by a
/// whole factor so that texels stay sharp.
Image fit_for_display(const Image& image, int side);

/// Mips for display: the largest on the left, and the others in a column beside it.
Image arrange_mips(std::span<const Image> levels);

struct Panel {
  std::string label;  ///< Characters outside ASCII show as '?'.
  Image image;        ///< In any layout.
};

/// The panels at their own size under their labels, `columns` to a row.
Image contact_sheet(std::span<const Panel> panels, int columns);

}  // namespace kiln
