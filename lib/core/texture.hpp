#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/core/image.hpp"

namespace kiln {

enum class Shape { flat, cube, volume, array };

std::string_view name_of(Shape shape);

/// Images as a GPU takes them. All share channels and content; mips may have deeper samples.
struct Texture {
  /// One image, six faces (+X -X +Y -Y +Z -Z), the slices of a volume or the layers of an array.
  using Level = std::vector<Image>;

  Shape shape = Shape::flat;
  std::vector<Level> levels;  ///< Largest first. The chain may stop early.
  /// Text that travels in KTX and KTX2 files. Other containers have no place for it.
  std::map<std::string, std::string, std::less<>> metadata;

  Texture() = default;
  /// A flat texture without mips.
  explicit Texture(Image image);

  const Image& base() const { return levels.front().front(); }
  Image& base() { return levels.front().front(); }
};

inline int mip_size(int size, int level) { return std::max(1, size >> level); }

/// The length of a chain that ends in one texel.
inline int full_mip_count(int width, int height, int depth = 1) {
  return static_cast<int>(std::bit_width(static_cast<unsigned>(std::max({width, height, depth}))));
}

}  // namespace kiln
