#include "kiln/tests/support/images.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <random>

#include "kiln/tests/support/paths.hpp"

namespace kiln::test {
namespace {

std::array<double, 4> rgba_at(const Image& image, int x, int y) {
  const Layout& layout = image.layout();
  std::array<double, 4> rgba{0, 0, 0, 1};
  for (int c = 0; c < 3; ++c) {
    if (layout.is_gray() || c < layout.color_count())
      rgba[c] = image.value(x, y, layout.is_gray() ? 0 : c);
  }
  if (layout.has_alpha()) rgba[3] = image.value(x, y, layout.color_count());
  return rgba;
}

struct Difference {
  double max = 0;
  double rms = 0;
};

Difference compare(const Image& a, const Image& b) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (a.width() != b.width() || a.height() != b.height()) return {infinity, infinity};
  Difference result;
  for (int y = 0; y < a.height(); ++y) {
    for (int x = 0; x < a.width(); ++x) {
      const auto left = rgba_at(a, x, y);
      const auto right = rgba_at(b, x, y);
      for (size_t c = 0; c < 4; ++c) {
        const double difference = std::abs(left[c] - right[c]);
        if (std::isnan(difference)) return {infinity, infinity};
        result.max = std::max(result.max, difference);
        result.rms += difference * difference;
      }
    }
  }
  result.rms = std::sqrt(result.rms / static_cast<double>(4 * a.texel_count()));
  return result;
}

}  // namespace

Image make_image(int width, int height, Layout layout,
                 const std::function<double(int, int, int)>& value) {
  Image image(width, height, layout);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      for (int c = 0; c < layout.channel_count(); ++c) {
        const double v = value(x, y, c);
        const auto steps = [&](int most) { return std::lround(std::clamp(v, 0.0, 1.0) * most); };
        if (layout.sample == Sample::u8) image.texel(x, y)[c] = static_cast<uint8_t>(steps(255));
        if (layout.sample == Sample::u16)
          image.texel<uint16_t>(x, y)[c] = static_cast<uint16_t>(steps(65535));
        if (layout.sample == Sample::f32) image.texel<float>(x, y)[c] = static_cast<float>(v);
      }
    }
  }
  return image;
}

Image image_of(int width, int height, Layout layout, const Bytes& samples) {
  return make_image(width, height, layout, [&](int x, int y, int c) {
    return samples.at((y * width + x) * layout.channel_count() + c) / 255.0;
  });
}

Image solid_image(int width, int height, Layout layout, const std::vector<double>& color) {
  return make_image(width, height, layout, [&](int, int, int c) { return color.at(c); });
}

Image noise_image(int width, int height, Layout layout, unsigned seed) {
  std::mt19937 random(seed);
  return make_image(width, height, layout,
                    [&](int, int, int) { return static_cast<double>(random()) / 0x1p32; });
}

Image smooth_image(int width, int height, Layout layout, double phase) {
  return make_image(width, height, layout, [&](int x, int y, int c) {
    return 0.5 + 0.4 * std::sin(0.05 * x + 0.03 * y + 1.7 * c + phase);
  });
}

std::vector<int> samples_of(const Image& image) {
  return {image.bytes().begin(), image.bytes().end()};
}

std::vector<int> texel_of(const Image& image, int x, int y) {
  return {image.texel(x, y), image.texel(x + 1, y)};
}

double max_difference(const Image& a, const Image& b) { return compare(a, b).max; }

double rms_difference(const Image& a, const Image& b) { return compare(a, b).rms; }

double mean_of(const Image& image, int channel) {
  double sum = 0;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) sum += image.value(x, y, channel);
  }
  return sum / static_cast<double>(image.texel_count());
}

Bytes encode(const Texture& texture, const EncodeOptions& options) {
  MemorySink sink;
  write_texture(texture, options, sink);
  return std::move(sink).take();
}

DecodedTexture load_texture(const Path& path) { return decode_texture(read_bytes(path)); }

Image load_image(const Path& path) { return load_texture(path).texture.base(); }

}  // namespace kiln::test
