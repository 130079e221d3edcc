#include "kiln/texture/channels.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/core/convert.hpp"
#include "kiln/core/rows.hpp"

namespace kiln {
namespace {

/// The two texels of a source that a texel's centre lies between.
struct Between {
  int first = 0;
  int second = 0;
  float share = 0;  ///< Of the second.
};

Between locate(int index, int size, int source_size, Wrap wrap) {
  const double place = (index + 0.5) * source_size / size - 0.5;
  const auto first = static_cast<int>(std::floor(place));
  return {address(first, source_size, wrap), address(first + 1, source_size, wrap),
          static_cast<float>(place - first)};
}

/// Row `y` of the image at a size that is no smaller, as RGBA.
void load_enlarged(const Image& image, int y, Size size, Sampling sampling, Row row) {
  if (size_of(image) == size) return load_rgba_row(image, y, row);
  const Between down = locate(y, size.height, image.height(), sampling.wrap_down());
  Planes pair(image.width(), 2, 4);
  load_rgba_row(image, down.first, pair.row(0));
  load_rgba_row(image, down.second, pair.row(1));
  for (int x = 0; x < size.width; ++x) {
    const Between across = locate(x, size.width, image.width(), sampling.wrap);
    for (int c = 0; c < 4; ++c) {
      const auto along = [&](const float* values) {
        return std::lerp(values[across.first], values[across.second], across.share);
      };
      row[c][x] = std::lerp(along(pair.row(0)[c]), along(pair.row(1)[c]), down.share);
    }
  }
}

}  // namespace

bool have_same_shape(Size a, Size b) {
  const int64_t skew = int64_t{a.width} * b.height - int64_t{b.width} * a.height;
  return std::abs(skew) < std::max({a.width, a.height, b.width, b.height});
}

Image fill_channels(const Image& base, std::span<const ChannelFill> fills, Sampling sampling) {
  Size size = size_of(base);
  Layout layout = base.layout().with(base.layout().has_alpha() ? Channels::rgba : Channels::rgb);
  for (const ChannelFill& fill : fills) {
    if (fill.to == alpha_index) layout.channels = Channels::rgba;
    if (fill.image == nullptr) continue;
    size = {std::max(size.width, fill.image->width()), std::max(size.height, fill.image->height())};
    layout.sample = std::max(layout.sample, fill.image->layout().sample);
  }
  // Colour in floats would pass for linear light.
  if (layout.content == Content::srgb_color) layout.sample = std::min(layout.sample, Sample::u16);
  return generate_image(size.width, size.height, layout, [&](int y, Row row) {
    load_enlarged(base, y, size, sampling, row);
    Planes other(size.width, 1, 4);
    for (const ChannelFill& fill : fills) {
      if (fill.image == nullptr) {
        std::fill_n(row[fill.to], size.width, fill.value);
        continue;
      }
      load_enlarged(*fill.image, y, size, sampling, other.row());
      const float* values = other.row()[fill.from];
      std::transform(values, values + size.width, row[fill.to],
                     [&](float value) { return fill.invert ? 1 - value : value; });
    }
  });
}

Image premultiplied(const Image& image, Sample sample) {
  const Layout layout = image.layout().with(sample);
  const int colors = layout.color_count();
  return generate_image(image.width(), image.height(), layout, [&](int y, Row row) {
    load_linear_row(image, y, row);
    for (int c = 0; c < colors; ++c) {
      std::transform(row[c], row[c] + row.width, row[colors], row[c], std::multiplies());
    }
    if (layout.content == Content::srgb_color) encode_srgb(row.slice(0, colors));
  });
}

}  // namespace kiln
