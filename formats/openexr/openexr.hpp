#pragma once

#include "kiln/formats/bytes/byte_sink.hpp"
#include "kiln/formats/os/load_module.hpp"
#include "kiln/formats/textures/decoded_texture.hpp"

namespace kiln {

/// EXR files, in a module that loads far sooner than OpenImageIO's.
struct ExrCodec {
  /// A flat picture, or a cube if the file says that it is one.
  DecodedTexture (*decode)(ByteView bytes);
  /// Converts to `layout` as it goes. Floats that are made from bytes are stored as halves.
  void (*encode)(const Image& image, const Layout& layout, ByteSink& sink);
};

/// Loads the module on first use.
inline const ExrCodec& openexr() {
  static const void* const codec = load_module("openexr", "kiln_exr_codec", "OpenEXR");
  return *static_cast<const ExrCodec*>(codec);
}

}  // namespace kiln
