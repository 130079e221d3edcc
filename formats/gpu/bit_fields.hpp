#pragma once

#include <string_view>

#include "kiln/core/error.hpp"
#include "kiln/formats/gpu/pixel_format.hpp"

// Uncompressed formats that are described instead of named: by masks, by a descriptor or by a
// table.
namespace kiln {

BitField field_of_mask(uint32_t mask);

/// From the fields of red, green, blue and alpha, some of which may have no bits. Red alone is
/// gray, and so is alpha alone.
PixelFormat format_of_fields(std::array<BitField, 4> fields, int block_bytes);

/// From a spelling such as "b5g6r5", which starts at the lowest bit. `x` is unused, and `y`, `u`
/// and `v` are video's. A letter that comes twice, as in "r8g8b8g8", makes a block of two texels.
PixelFormat spelt_format(std::string_view spelling, FieldType type = FieldType::unorm);

/// Signed fields map -1..1 to 0..1. Integers of up to 16 bits are read as if they were normalised,
/// and wider ones keep their values, as floats.
Image unpack_fields(ByteView bytes, const PixelFormat& format, int width, int height,
                    Layout layout);

/// Tells of that reading of integers, if the format has any.
void warn_of_integers(const PixelFormat& format, Warnings& warnings);

}  // namespace kiln
