#pragma once

#include <memory>
#include <span>

#include "kiln/core/image.hpp"
#include "kiln/formats/gpu/pixel_format.hpp"

struct astcenc_context;

namespace kiln {

/// astcenc for 8-bit RGBA. Its tables take milliseconds to build, so one serves a whole texture.
class AstcCodec {
 public:
  explicit AstcCodec(const TaggedFormat& format);

  void compress(const Image& image, std::span<uint8_t> blocks);
  void decompress(ByteView blocks, Image& image);

 private:
  unsigned threads_;
  std::unique_ptr<astcenc_context, void (*)(astcenc_context*)> context_;
};

}  // namespace kiln
