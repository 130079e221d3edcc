#pragma once

#include <optional>

#include "kiln/core/image.hpp"

namespace kiln {

/// The texels of a PNG that is not interlaced and stores them in just this layout, inflated in one
/// go by libdeflate: much faster than libspng with zlib. Empty for a file with anything
/// amiss, which libspng can then forgive or explain.
std::optional<Image> decode_plain_png(ByteView file, int width, int height, const Layout& layout);

}  // namespace kiln
