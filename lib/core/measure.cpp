#include "kiln/core/measure.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "kiln/core/rows.hpp"

namespace kiln {

std::vector<ChannelRange> measure_channels(const Image& image) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const int channels = image.layout().channel_count();
  std::vector<ChannelRange> ranges(channels, {.min = infinity, .max = -infinity});
  Planes scratch(image.width(), 1, channels);
  for (int y = 0; y < image.height(); ++y) {
    load_row(image, y, scratch.row());
    for (int channel = 0; channel < channels; ++channel) {
      ChannelRange range = ranges[channel];
      for (const float value : std::span(scratch.row()[channel], image.width())) {
        if (!std::isfinite(value)) {
          ++range.non_finite;
          continue;
        }
        range.min = std::min(range.min, value);
        range.max = std::max(range.max, value);
        range.mean += value;
      }
      ranges[channel] = range;
    }
  }
  for (ChannelRange& range : ranges) {
    const size_t finite = image.texel_count() - range.non_finite;
    if (finite == 0) range.min = range.max = 0;
    range.mean /= static_cast<double>(std::max<size_t>(finite, 1));
  }
  return ranges;
}

bool alpha_is_all(const Image& image, float value) {
  if (!image.layout().has_alpha()) return false;
  Planes scratch(image.width(), 1, image.layout().channel_count());
  const float* alpha = scratch.row()[image.layout().color_count()];
  for (int y = 0; y < image.height(); ++y) {
    load_row(image, y, scratch.row());
    if (std::count(alpha, alpha + image.width(), value) != image.width()) return false;
  }
  return true;
}

size_t repair_non_finite(Image& image) {
  if (image.layout().sample != Sample::f32) return 0;
  const std::span values(image.row<float>(0), image.bytes().size() / sizeof(float));
  const auto broken = std::ranges::count_if(values, [](float v) { return !std::isfinite(v); });
  if (broken == 0) return 0;
  float lowest = 0;
  float highest = 0;
  for (const ChannelRange& range : measure_channels(image)) {
    lowest = std::min(lowest, range.min);
    highest = std::max(highest, range.max);
  }
  for (float& value : values) value = std::isnan(value) ? 0 : std::clamp(value, lowest, highest);
  return broken;
}

}  // namespace kiln
