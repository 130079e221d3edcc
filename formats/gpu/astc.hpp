#pragma once

#include <memory>
#include <span>

#include "kiln/core/image.hpp"
#include "kiln/formats/gpu/pixel_format.hpp"

struct astcenc_context;

namespace kiln {

/// astcenc, for RGBA in the format's samples. Its tables take milliseconds to build, so one serves
/// a whole texture.
class AstcCodec {
 public:
  explicit AstcCodec(const TaggedFormat& format, Quality quality = Quality::normal);

  void compress(const Image& image, std::span<uint8_t> blocks);
  void decompress(ByteView blocks, Image& image);
  bool has_hdr_block(ByteView blocks);

 private:
  unsigned threads_;
  std::unique_ptr<astcenc_context, void (*)(astcenc_context*)> context_;
};

}  // namespace kiln
