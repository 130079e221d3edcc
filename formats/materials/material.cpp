#include "kiln/formats/materials/material.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "kiln/core/text.hpp"
#include "kiln/formats/textures/read_texture.hpp"

namespace kiln::materials {

const ImageUse* Material::find(Slot slot) const {
  const auto image = std::ranges::find(images, slot, &ImageUse::slot);
  return image == images.end() ? nullptr : &*image;
}

std::string_view name_of(Kind kind) {
  return std::array{"solid", "sky", "liquid", "fog", "tool"}.at(static_cast<size_t>(kind));
}

std::string_view name_of(Blend blend) {
  return std::array{"opaque", "alpha", "add", "multiply"}.at(static_cast<size_t>(blend));
}

std::string tidy_name(std::string_view name) {
  std::string tidy;
  for (const char letter : name) {
    if (letter != '/' && letter != '\\') {
      tidy += letter;
    } else if (!tidy.empty() && tidy.back() != '/') {
      tidy += '/';
    }
  }
  return tidy;
}

std::string_view without_image_extension(std::string_view name) {
  const size_t dot = name.rfind('.');
  const std::string extension =
      dot == std::string_view::npos ? "" : fold_case(name.substr(dot + 1));
  const bool has_one = std::ranges::count(image_extensions(), extension) > 0 || extension == "crn";
  return has_one ? name.substr(0, dot) : name;
}

std::string key_of(std::string_view name) {
  return fold_case(tidy_name(without_image_extension(name)));
}

float to_number(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" [+"), text.size()));
  float number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return std::isfinite(number) ? number : 0;
}

}  // namespace kiln::materials
