#pragma once

#include "kiln/core/image.hpp"
#include "kiln/core/planes.hpp"

// Between stored texels and the float rows that kernels work on. A row has the image's width and at
// least its channels.
namespace kiln {

/// Stored values, integers scaled to 0..1.
void load_row(const Image& image, int y, Row row);

/// As `load_row`, but sRGB colour arrives as linear light.
void load_linear_row(const Image& image, int y, Row row);

/// Spreads a row that holds `channels` over RGBA: gray is copied to R, G and B, a missing B is 0
/// and a missing alpha is 1.
void expand_to_rgba(Channels channels, Row row);

/// `load_row`, then `expand_to_rgba`.
void load_rgba_row(const Image& image, int y, Row row);

/// Stores values as they are. Integer samples are clamped and rounded to nearest; NaN gives 0.
void store_row(ConstRow row, Image& image, int y);

/// The sRGB transfer function, on every channel of the row.
void decode_srgb(Row row);
void encode_srgb(Row row);

}  // namespace kiln
