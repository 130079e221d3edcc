#pragma once

#include <cstdint>
#include <span>

#include "kiln/core/planes.hpp"
#include "kiln/recolor/zone_stats.hpp"

// The inner loops of recolouring, on the first three channels of a row.
namespace kiln {

/// The cosine and sine of each texel's hue, which are 0 for gray, and its chroma.
void hue_vectors(ConstRow rgb, Row vectors);

/// Hue, lightness and saturation in the HLS double cone; then luminosity and contrast.
void shift_hls(Row rgb, const ZoneStats& zone, const ZoneColor& color);

/// rgb' = rows * rgb + offset
struct ColorMatrix {
  std::array<Rgb, 3> rows{};
  Rgb offset{};
};

void apply_matrix(Row rgb, const ColorMatrix& matrix);

/// values += (layer - values) * mask / 65535, on samples in any order.
void paint_layer(const uint16_t* layer, const uint16_t* mask, std::span<float> values);

}  // namespace kiln
