#include "kiln/tests/support/recolor_reference.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kiln/tests/support/images.hpp"

namespace kiln::test {
namespace {

using Color = std::array<double, 3>;

Color color_at(const Image& image, int x, int y) {
  return {image.value(x, y, 0), image.value(x, y, 1), image.value(x, y, 2)};
}

double luma(const Color& c) { return 0.299 * c[0] + 0.587 * c[1] + 0.114 * c[2]; }

// Foley and van Dam's conversions.
struct Hls {
  explicit Hls(const Color& c) {
    const auto [low, high] = std::ranges::minmax(c);
    lightness = (low + high) / 2;
    if (low == high) return;
    saturation = (high - low) / (lightness <= 0.5 ? high + low : 2 - high - low);
    const size_t top = std::ranges::max_element(c) - c.begin();
    hue = 120.0 * static_cast<double>(top) +
          60 * (c[(top + 1) % 3] - c[(top + 2) % 3]) / (high - low);
  }

  double channel(int index) const {
    const double high = lightness <= 0.5 ? lightness * (1 + saturation)
                                         : lightness + saturation - lightness * saturation;
    const double low = 2 * lightness - high;
    const double angle = std::fmod(hue + 120 - 120 * index + 3600, 360);
    if (angle < 60) return std::lerp(low, high, angle / 60);
    if (angle < 180) return high;
    return angle < 240 ? std::lerp(low, high, (240 - angle) / 60) : low;
  }

  double hue = 0;
  double lightness = 0;
  double saturation = 0;
};

template <class Value>
double mean_over(const Image& image, const Image& mask, Value value) {
  double sum = 0;
  double weight = 0;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      const Layout& layout = image.layout();
      const double opacity = layout.has_opacity() ? image.value(x, y, layout.color_count()) : 1;
      const double here = mask.value(x, y, 0) * opacity;
      if (here > 0) sum += here * value(color_at(image, x, y));
      weight += here;
    }
  }
  return sum / weight;
}

double mean_hue(const Image& image, const Image& mask) {
  constexpr double degree = std::numbers::pi / 180;
  const auto part = [&](double phase) {
    return mean_over(image, mask, [&](const Color& c) {
      const Hls hls(c);
      return hls.saturation > 0 ? std::cos((hls.hue - phase) * degree) : 0;
    });
  };
  return std::atan2(part(90), part(0)) / degree;
}

}  // namespace

ZoneMeans zone_means(const Image& image, const Image& mask) {
  ZoneMeans means;
  for (size_t i = 0; i < 3; ++i)
    means.color[i] = 255 * mean_over(image, mask, [&](const Color& c) { return c[i]; });
  means.gray_deviation = std::sqrt(mean_over(image, mask, [&](const Color& c) {
    const double off = 255 * luma(c) - luma(means.color);
    return off * off;
  }));
  return means;
}

Image recolor_slowly(const Image& image, const std::vector<std::pair<Image, ZoneColor>>& zones) {
  std::vector<std::pair<double, double>> hue_and_gray;
  hue_and_gray.reserve(zones.size());
  for (const auto& zone : zones)
    hue_and_gray.emplace_back(mean_hue(image, zone.first), mean_over(image, zone.first, luma));
  return make_image(image.width(), image.height(), image.layout(), [&](int x, int y, int c) {
    double value = image.value(x, y, c);
    for (size_t i = 0; i < zones.size() && c < 3; ++i) {
      const auto& [mask, color] = zones[i];
      if (mask.value(x, y, 0) == 0) continue;
      const auto [hue, gray] = hue_and_gray[i];
      Hls hls(color_at(image, x, y));
      hls.hue = (color.hue ? *color.hue : hue) + (hls.saturation > 0 ? hls.hue - hue : 0);
      hls.lightness = std::clamp(hls.lightness + color.lightness, 0.0, 1.0);
      hls.saturation = std::clamp(hls.saturation + color.saturation, 0.0, 1.0);
      const double painted =
          gray + color.luminosity / 255.0 + (1 + color.contrast / 100.0) * (hls.channel(c) - gray);
      value = std::lerp(value, std::clamp(painted, 0.0, 1.0), mask.value(x, y, 0));
    }
    return value;
  });
}

}  // namespace kiln::test
