#include "kiln/scene/clip.hpp"

#include <cmath>

#include "kiln/scene/keys.hpp"
#include "kiln/scene/points.hpp"

namespace kiln::scene {
namespace {

/// At the share `t` of the way from `key` to the next.
void follow_spline(const Channel& channel, size_t key, float t, PointRow result) {
  const size_t width = channel.width();
  const float span = channel.times[key + 1] - channel.times[key];
  const PointView leaving = PointView(channel.slopes).subspan((2 * key + 1) * width);
  const PointView arriving = leaving.subspan(width);
  for (size_t i = 0; i < width; ++i) {
    const float bulge = span * t * (1 - t) * ((1 - t) * leaving[i] - t * arriving[i]);
    result[i] =
        std::lerp(channel.value(key)[i], channel.value(key + 1)[i], t * t * (3 - 2 * t)) + bulge;
  }
  if (channel.property != Property::rotation) return;
  const auto rotation = load<vec4>(result, 0);
  store(result, 0, length(rotation) > 0 ? normalize(rotation) : vec4(0, 0, 0, 1));
}

}  // namespace

void Channel::sample(double time, std::span<float> result) const {
  const bool steps = interpolation == Interpolation::step;
  // A time that was meant to be a key's may fall just short of it, and a step would then lag.
  const double reach = steps ? time + 1e-6 * (1 + time) : time;
  const size_t after = std::ranges::upper_bound(times, reach) - times.begin();
  const size_t from = std::max<size_t>(after, 1) - 1;
  const size_t to = steps ? from : std::min(after, times.size() - 1);
  const auto share =
      static_cast<float>(from == to ? 0 : (time - times[from]) / (times[to] - times[from]));
  if (interpolation == Interpolation::cubic && from != to) {
    follow_spline(*this, from, share, result);
  } else {
    blend(property, value(from), value(to), share, result);
  }
}

float Clip::duration() const {
  float last = 0;
  for (const Channel& channel : channels) last = std::max(last, channel.times.back());
  return last;
}

Channel linearized(const Channel& channel) {
  constexpr float rate = 60;
  constexpr float most_steps = 256;
  if (channel.interpolation != Interpolation::cubic) return channel;
  Channel linear{channel.node, channel.property};
  const std::vector<float>& times = channel.times;
  for (size_t key = 0; key < times.size(); ++key) {
    const float span = times[std::min(key + 1, times.size() - 1)] - times[key];
    const auto steps = static_cast<int>(std::clamp(std::ceil(span * rate), 1.0F, most_steps));
    for (int step = 0; step < steps; ++step) {
      const float time = times[key] + static_cast<float>(step) / static_cast<float>(steps) * span;
      if (!linear.times.empty() && time <= linear.times.back()) continue;
      linear.times.push_back(time);
      linear.values.resize(linear.times.size() * channel.width());
      channel.sample(time, std::span(linear.values).last(channel.width()));
    }
  }
  return linear;
}

}  // namespace kiln::scene
