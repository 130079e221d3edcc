#include "kiln/core/texture.hpp"

#include <utility>

namespace kiln {

std::string_view name_of(Shape shape) {
  switch (shape) {
    case Shape::flat: return "2d";
    case Shape::cube: return "cube";
    case Shape::volume: return "volume";
    case Shape::array: break;
  }
  return "array";
}

Texture::Texture(Image image) { levels.emplace_back().push_back(std::move(image)); }

}  // namespace kiln
