#pragma once

#include "kiln/recolor/kernels.hpp"

namespace kiln {

struct ColorMatch {
  ColorMatrix matrix;
  float miss = 0;  ///< How far the zone's mean then is from the target, in its worst channel.
};

/// The matrix that brings a zone's mean to `target`, once its result is clamped and painted through
/// the mask. Each texel keeps how much lighter or darker it is than the mean, times `gain`, and its
/// tint turns with the hue.
ColorMatch match_color(const Image& texture, const Image& mask, const Image& weights,
                       const ZoneStats& zone, const Rgb& target, float gain);

}  // namespace kiln
