#pragma once

#include <string>

#include "kiln/core/image.hpp"
#include "kiln/formats/bytes/byte_sink.hpp"
#include "kiln/formats/os/load_module.hpp"

namespace kiln {

/// OpenImageIO, the general codec. Its hundreds of libraries take longer to load than most bakes
/// take to run, so it lives in a module of its own (module.cpp).
struct OiioCodec {
  /// `format` is OpenImageIO's name for a format, or a file extension.
  Image (*decode)(ByteView bytes, const std::string& format);
  /// Converts to `layout` as it goes.
  void (*encode)(const Image& image, const Layout& layout, const std::string& format,
                 ByteSink& sink);
};

/// Loads the module on first use.
inline const OiioCodec& oiio() {
  static const void* const codec = load_module("oiio", "kiln_oiio_codec", "OpenImageIO");
  return *static_cast<const OiioCodec*>(codec);
}

}  // namespace kiln
