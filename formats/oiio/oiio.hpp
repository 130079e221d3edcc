#pragma once

#include <string>

#include "kiln/core/image.hpp"
#include "kiln/formats/byte_sink.hpp"

namespace kiln {

/// OpenImageIO, the general codec. Its hundreds of libraries take longer to load than most bakes
/// take to run, so it lives in a module of its own (module.cpp).
struct OiioCodec {
  /// `format` is OpenImageIO's name for a format, or a file extension.
  Image (*decode)(ByteView bytes, const std::string& format);
  /// `half` stores floats in 16 bits.
  void (*encode)(const Image& image, const std::string& format, bool half, ByteSink& sink);
};

/// Loads the module on first use.
const OiioCodec& oiio();

}  // namespace kiln
