#pragma once

#include <span>
#include <string_view>

#include "kiln/core/error.hpp"
#include "kiln/core/image.hpp"

namespace kiln {

/// What a pixel format or picture container can hold.
struct Storage {
  std::string_view name;
  Layout layout;
  float min = 0;
  float max = 1;
  bool one_bit_alpha = false;
};

/// A warning for each thing, beyond rounding, that these images lose when stored so.
Warnings storage_losses(std::span<const Image> images, const Storage& storage);

}  // namespace kiln
