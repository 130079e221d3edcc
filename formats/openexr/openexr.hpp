#pragma once

#include <optional>

#include "kiln/core/image.hpp"
#include "kiln/formats/bytes/byte_sink.hpp"
#include "kiln/formats/os/load_module.hpp"

namespace kiln {

/// The usual EXR files, in a module that loads far sooner than OpenImageIO's.
struct ExrCodec {
  /// Empty unless the file is a sound, plain picture of Y, YA, RGB or RGBA.
  std::optional<Image> (*decode_plain)(ByteView bytes);
  /// Converts to `layout` as it goes. Floats that are made from bytes are stored as halves.
  void (*encode)(const Image& image, const Layout& layout, ByteSink& sink);
};

/// Loads the module on first use.
inline const ExrCodec& openexr() {
  static const void* const codec = load_module("openexr", "kiln_exr_codec", "OpenEXR");
  return *static_cast<const ExrCodec*>(codec);
}

}  // namespace kiln
