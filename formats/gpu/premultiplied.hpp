#pragma once

#include "kiln/core/texture.hpp"

// An `Image` is taken to hold straight colour. A texture on its way to or from a file may be marked
// as premultiplied, which KTX2 and DDS have a flag for.
namespace kiln {

inline constexpr const char* premultiplied_key = "KilnPremultiplied";

inline void mark_premultiplied(Texture& texture) { texture.metadata[premultiplied_key] = "true"; }

inline bool is_premultiplied(const Texture& texture) {
  return texture.metadata.contains(premultiplied_key);
}

}  // namespace kiln
