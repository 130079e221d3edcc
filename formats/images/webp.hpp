#pragma once

#include <optional>

#include "kiln/core/image.hpp"
#include "kiln/formats/bytes/byte_sink.hpp"

namespace kiln {

struct WebpSettings {
  /// From 1 to 100. Without it colour is lossless, as alpha always is.
  std::optional<int> quality;
  int effort = 4;  ///< From 0 to 6.
  /// Chroma has half the resolution. This keeps its edges from bleeding.
  bool sharp_chroma = true;
};

/// As the one in codecs.hpp.
void write_webp(const Image& image, const Layout& layout, const WebpSettings& settings,
                ByteSink& sink);

}  // namespace kiln
