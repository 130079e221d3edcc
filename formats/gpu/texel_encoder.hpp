#pragma once

#include <optional>

#include "kiln/core/image.hpp"
#include "kiln/formats/bytes/byte_sink.hpp"
#include "kiln/formats/gpu/astc.hpp"
#include "kiln/formats/gpu/pixel_format.hpp"

namespace kiln {

/// Packs the images of one texture into a writable pixel format.
///
/// Colour is stored so that sampling it gives the same light: sRGB-encoded and tagged where the
/// format has an sRGB twin, and linear where it has none. Data is stored as it is.
class TexelEncoder {
 public:
  TexelEncoder(const PixelFormat& format, const Layout& source, float alpha_cutoff = 0.5F);

  const TaggedFormat& format() const { return format_; }
  /// What the stored channels hold. Gray with alpha fills both channels of a two-channel format.
  const Layout& layout() const { return layout_; }

  /// Works through the image in bands, so it needs little memory whatever the size.
  void write(const Image& image, ByteSink& sink, int row_alignment = 1);

 private:
  Bytes pack(const Image& band);

  TaggedFormat format_;
  Layout layout_;
  float alpha_cutoff_;
  std::optional<AstcCodec> astc_;
};

}  // namespace kiln
