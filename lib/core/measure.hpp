#pragma once

#include <cstddef>
#include <vector>

#include "kiln/core/image.hpp"

namespace kiln {

/// The stored values of one channel. NaN and infinity are only counted.
struct ChannelRange {
  float min = 0;
  float max = 0;
  double mean = 0;
  size_t non_finite = 0;
};

std::vector<ChannelRange> measure_channels(const Image& image);

/// Whether there is an alpha channel and it is `value` everywhere. Stops at the first that is not.
bool alpha_is_all(const Image& image, float value);

/// Whether dropping alpha would lose nothing.
inline bool is_opaque(const Image& image) {
  return !image.layout().has_alpha() || alpha_is_all(image, 1);
}

/// Replaces NaN with 0, and infinity with the image's finite extreme on that side of 0. Returns how
/// many samples that changed.
size_t repair_non_finite(Image& image);

}  // namespace kiln
