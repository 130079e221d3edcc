#pragma once

#include <cstdint>

#include "kiln/core/texture.hpp"
#include "kiln/formats/gpu/pixel_format.hpp"

namespace kiln {

/// The shape and size of a texture, as the header of a container gives them.
struct Extent {
  Shape shape = Shape::flat;
  int width = 1;
  int height = 1;
  int images = 1;  ///< Faces, slices or layers in level 0.
  int levels = 1;

  static Extent of(const Texture& texture);

  /// A header's fields, where 0 means "none". Throws unless they fit together and within limits.
  struct Declared {
    uint32_t width = 0;
    uint32_t height = 0;
    uint32_t depth = 0;
    uint32_t layers = 0;
    uint32_t faces = 1;
    uint32_t levels = 0;
  };
  static Extent checked(const Declared& header, const PixelFormat& format);
  Declared declared() const;

  /// Of one level, which then counts as the only one.
  Extent level(int index) const;
};

}  // namespace kiln
