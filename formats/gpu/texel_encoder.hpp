#pragma once

#include <optional>

#include "kiln/core/image.hpp"
#include "kiln/formats/bytes/byte_sink.hpp"
#include "kiln/formats/gpu/astc.hpp"
#include "kiln/formats/gpu/pixel_format.hpp"
#include "kiln/formats/gpu/texel_decoder.hpp"
#include "kiln/texture/distortion.hpp"

namespace kiln {

/// Packs the images of one texture into a writable pixel format.
///
/// Colour is stored so that sampling it gives the same light: sRGB-encoded and tagged where the
/// format has an sRGB twin, and linear where it has none. Data is stored as it is.
class TexelEncoder {
 public:
  TexelEncoder(const PixelFormat& format, const Layout& source, const BlockSettings& settings = {});

  const TaggedFormat& format() const { return format_; }
  /// What the stored channels hold. Gray with alpha fills both channels of a two-channel format.
  const Layout& layout() const { return layout_; }

  /// Works through the image in bands, so it needs little memory whatever the size.
  void write(const Image& image, ByteSink& sink, int row_alignment = 1);

  /// The image as a GPU would sample it, in `layout()`.
  Image round_trip(const Image& image);

  /// As any of `images` is written, adds what it loses to `distortion`.
  void measure(std::span<const Image> images, Distortion& distortion);

 private:
  struct Meter {
    std::span<const Image> images;
    Distortion& distortion;
    TexelDecoder decoder;
  };

  Bytes pack(const Image& band);
  TexelDecoder make_decoder(Sample sample) const;
  Image unpack(TexelDecoder& decoder, ByteView bytes, const Image& source) const;
  bool is_measured(const Image& image) const;

  TaggedFormat format_;
  Layout layout_;
  BlockSettings settings_;
  std::optional<AstcCodec> astc_;
  std::optional<Meter> meter_;
};

}  // namespace kiln
