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

/// A recoloured row and its mask, sample for sample.
struct Coat {
  const uint16_t* layer;
  const uint16_t* mask;
};

/// Blends each layer in turn over the samples, and rounds once at the end.
void paint_coats(std::span<const Coat> coats, std::span<uint8_t> samples);
void paint_coats(std::span<const Coat> coats, std::span<uint16_t> samples);

}  // namespace kiln
