#pragma once

#include <optional>

#include "kiln/core/image.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/gpu/astc.hpp"
#include "kiln/formats/gpu/pixel_format.hpp"

namespace kiln {

/// Between 8-bit RGB and BGR, with or without alpha.
void swap_red_and_blue(std::span<uint8_t> texels, size_t texel_bytes);

/// Unpacks the images of one texture.
class TexelDecoder {
 public:
  /// Floats are taken for linear colour, sRGB formats for sRGB colour, and the rest for `untagged`.
  explicit TexelDecoder(const TaggedFormat& format, Content untagged = Content::data);

  /// The next image of `reader`. Nothing is allocated unless all its bytes are there.
  Image read(ByteReader& reader, int width, int height, uint64_t row_alignment = 1);
  /// `bytes` is exactly the image, without padding.
  Image unpack(ByteView bytes, int width, int height);

 private:
  PixelFormat format_;
  Layout layout_;
  std::optional<AstcCodec> astc_;
};

}  // namespace kiln
