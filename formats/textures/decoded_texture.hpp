#pragma once

#include <string>

#include "kiln/core/error.hpp"
#include "kiln/core/texture.hpp"

namespace kiln {

/// An image file in memory.
struct DecodedTexture {
  Texture texture;
  std::string container;     ///< "png", "ktx2" and so on, by content.
  std::string pixel_format;  ///< For GPU containers, a name from pixel_format.cpp.
  Warnings warnings;

  void note_premultiplied() {
    warnings.emplace_back("its colour is premultiplied by alpha, and is taken as stored");
  }
};

}  // namespace kiln
