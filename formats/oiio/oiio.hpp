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
  /// Converts to `layout` as it goes. Floats that are made from bytes are stored as halves.
  void (*encode)(const Image& image, const Layout& layout, const std::string& format,
                 ByteSink& sink);
};

/// Loads the module on first use.
const OiioCodec& oiio();

}  // namespace kiln
