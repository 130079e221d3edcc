#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "kiln/formats/images/indexed.hpp"
#include "kiln/formats/textures/decoded_texture.hpp"

namespace kiln {

struct DecodeOptions {
  /// Only for the few formats that have no signature, such as RLA and cameras' raw files.
  std::string_view extension;
  /// Old tools fill the fourth byte of TGA and BMP with zeros. Unless this is set, an alpha that is
  /// all zero there is dropped, with a warning.
  bool keep_zero_alpha = false;
  /// For the textures of Quake and Quake 2, which hold no colours.
  std::function<ColorTable(const IndexedImage&)> find_colors;
};

/// Any image file, recognised by its content.
DecodedTexture decode_texture(ByteView bytes, const DecodeOptions& options = {});

/// The extensions that a search of a folder takes for images.
std::span<const std::string_view> image_extensions();

}  // namespace kiln
