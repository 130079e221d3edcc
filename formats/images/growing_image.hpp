#pragma once

#include <utility>

#include "kiln/core/image.hpp"

namespace kiln {

/// An image that takes its memory row by row, as a decoder gets that far. It is for formats whose
/// size on disk says little of their texels: a file that is cut short costs only what it holds.
class GrowingImage {
 public:
  GrowingImage(int width, int height, Layout layout)
      : width_(width), height_(height), layout_(layout), row_bytes_(layout.texel_bytes() * width) {
    check_image_size(width, height);
    texels_.reserve(row_bytes_ * height);  // Pages that stay unused cost nothing.
  }

  template <class T = uint8_t>
  T* add_row() {
    texels_.resize(texels_.size() + row_bytes_);
    return reinterpret_cast<T*>(&texels_[texels_.size() - row_bytes_]);
  }

  Image finish() && { return {width_, height_, layout_, std::move(texels_)}; }

 private:
  int width_;
  int height_;
  Layout layout_;
  size_t row_bytes_;
  Bytes texels_;
};

}  // namespace kiln
