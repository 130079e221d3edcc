#include "kiln/formats/gpu/extent.hpp"

#include <algorithm>

#include "kiln/core/error.hpp"

namespace kiln {
namespace {

/// As much as the largest flat image takes, in floats.
constexpr uint64_t max_level_bytes = max_image_texels * 16;

Shape shape_of(const Extent::Declared& header) {
  if (header.faces > 1 && header.faces != 6) {  // Some writers count no faces.
    fail(ErrorKind::invalid, "the header declares {} faces, not 1 or 6", header.faces);
  }
  const bool cube = header.faces == 6;
  const bool volume = header.depth > 1;
  if (cube && (volume || header.width != header.height)) {
    fail(ErrorKind::invalid, "the faces of the cube are not flat squares");
  }
  if (header.layers > 1 && (cube || volume)) {
    fail(ErrorKind::unsupported, "arrays of cubes or volumes are not supported");
  }
  if (cube) return Shape::cube;
  if (volume) return Shape::volume;
  return header.layers > 1 ? Shape::array : Shape::flat;
}

}  // namespace

Extent Extent::of(const Texture& texture) {
  return {texture.shape, texture.base().width(), texture.base().height(),
          static_cast<int>(texture.levels.front().size()), static_cast<int>(texture.levels.size())};
}

Extent Extent::checked(const Declared& header, const PixelFormat& format) {
  const uint32_t height = std::max(header.height, 1U);
  check_image_size(header.width, height);
  const uint32_t images = std::max({header.depth, header.layers, header.faces, 1U});
  const uint64_t texel_bytes = Layout{format.channels, format.sample}.texel_bytes();
  const Shape shape = shape_of(header);
  if (images > max_image_side || texel_bytes * header.width * height * images > max_level_bytes) {
    fail(ErrorKind::limit, "{} images of {}x{} are too many; the limits are {} and {} GiB decoded",
         images, header.width, height, max_image_side, max_level_bytes >> 30);
  }
  Extent extent{shape, static_cast<int>(header.width), static_cast<int>(height),
                static_cast<int>(images)};
  const int most =
      full_mip_count(extent.width, extent.height, shape == Shape::volume ? extent.images : 1);
  // Some writers count levels past the last texel. Those hold nothing.
  extent.levels = static_cast<int>(std::clamp<uint32_t>(header.levels, 1, most));
  return extent;
}

Extent::Declared Extent::declared() const {
  const auto images_if = [&](Shape wanted) {
    return static_cast<uint32_t>(shape == wanted ? images : 0);
  };
  return {static_cast<uint32_t>(width),   static_cast<uint32_t>(height),
          images_if(Shape::volume),       images_if(Shape::array),
          shape == Shape::cube ? 6U : 1U, static_cast<uint32_t>(levels)};
}

Extent Extent::level(int index) const {
  return {shape, mip_size(width, index), mip_size(height, index),
          shape == Shape::volume ? mip_size(images, index) : images};
}

}  // namespace kiln
