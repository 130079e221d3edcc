#pragma once

#include "kiln/core/image.hpp"
#include "kiln/recolor/palette.hpp"

namespace kiln {

/// Rec. 601's luma, which is what gray means here.
inline constexpr Rgb gray_weights{0.299F, 0.587F, 0.114F};

inline float gray_of(const Rgb& rgb) {
  return gray_weights[0] * rgb[0] + gray_weights[1] * rgb[1] + gray_weights[2] * rgb[2];
}

/// Means over a zone.
struct ZoneStats {
  double coverage = 0;  ///< The mask's own mean.
  Rgb mean{};
  float hue = 0;            ///< Degrees: the direction of the mean of unit vectors, grays left out.
  float concentration = 0;  ///< That mean's length: 1 for a single hue, near 0 for none at all.
  float chroma = 0;

  bool has_hue() const { return concentration >= 0.25F && chroma >= 1.5F / 255; }
};

/// How much each texel counts in a zone's means: its mask, times its opacity if it has one. A zone
/// that is wholly invisible goes by its mask alone.
Image zone_weights(const Image& texture, const Image& mask);

/// `texture` is RGB or RGBA. The sums are whole numbers, so the order of the texels cannot matter.
ZoneStats measure_zone(const Image& texture, const Image& mask, const Image& weights);

}  // namespace kiln
