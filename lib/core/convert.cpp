#include "kiln/core/convert.hpp"

#include <algorithm>

#include "kiln/core/parallel.hpp"
#include "kiln/core/rows.hpp"

namespace kiln {

Image generate_image(int width, int height, Layout layout,
                     const std::function<void(int, Row)>& fill) {
  Image image(width, height, layout);
  parallel_rows(height, width, [&](int first, int end) {
    Planes scratch(width, 1, 4);
    for (int y = first; y < end; ++y) {
      fill(y, scratch.row());
      store_row(scratch.row(), image, y);
    }
  });
  return image;
}

Image convert_rows(const Image& image, int first, int count, Layout layout) {
  const Layout& from = image.layout();
  const bool decode =
      from.content == Content::srgb_color && layout.content == Content::linear_color;
  const bool encode =
      from.content == Content::linear_color && layout.content == Content::srgb_color;
  if (from.channels == layout.channels && from.sample == layout.sample && !decode && !encode) {
    Image copy(image.width(), count, layout);
    std::copy_n(image.row(first), copy.bytes().size(), copy.row(0));
    return copy;
  }
  return generate_image(image.width(), count, layout, [&](int y, Row row) {
    (decode ? load_linear_row : load_row)(image, first + y, row);
    if (encode) encode_srgb(row.slice(0, from.color_count()));
    if (from.channels == layout.channels) return;
    expand_to_rgba(from.channels, row);
    if (layout.channels == Channels::gray_alpha) std::copy_n(row[3], row.width, row[1]);
  });
}

Image convert(const Image& image, Layout layout) {
  return convert_rows(image, 0, image.height(), layout);
}

Image extract_channel(const Image& image, int channel) {
  const Layout layout{Channels::gray, image.layout().sample, Content::data};
  return generate_image(image.width(), image.height(), layout, [&](int y, Row row) {
    load_row(image, y, row);
    if (channel != 0) std::copy_n(row[channel], row.width, row[0]);
  });
}

void flip_vertically(Image& image) {
  for (int top = 0, bottom = image.height() - 1; top < bottom; ++top, --bottom) {
    std::swap_ranges(image.row(top), image.row(top + 1), image.row(bottom));
  }
}

void flip_horizontally(Image& image) {
  for (int y = 0; y < image.height(); ++y) {
    for (int left = 0, right = image.width() - 1; left < right; ++left, --right) {
      std::swap_ranges(image.texel(left, y), image.texel(left + 1, y), image.texel(right, y));
    }
  }
}

}  // namespace kiln
