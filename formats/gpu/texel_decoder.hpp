#pragma once

#include <optional>

#include "kiln/core/image.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/gpu/astc.hpp"
#include "kiln/formats/gpu/pixel_format.hpp"

namespace kiln {

/// Unpacks the images of one texture.
class TexelDecoder {
 public:
  /// Floats are taken for linear colour, sRGB formats for sRGB colour, and the rest for `untagged`.
  explicit TexelDecoder(const TaggedFormat& format, Content untagged = Content::data);

  /// The next image of `reader`. Nothing is allocated unless all its bytes are there.
  Image read(ByteReader& reader, int width, int height, int row_alignment = 1);

 private:
  Image unpack(ByteView bytes, int width, int height);

  PixelFormat format_;
  Layout layout_;
  std::optional<AstcCodec> astc_;
};

}  // namespace kiln
