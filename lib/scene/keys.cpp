#include "kiln/scene/keys.hpp"

#include <cmath>

#include "kiln/scene/points.hpp"
#include "kiln/scene/quaternion.hpp"

namespace kiln::scene {

std::span<float> values_of(Transform& transform, Property property) {
  if (property == Property::rotation) return {&transform.rotation.x, 4};
  return {property == Property::scale ? &transform.scale.x : &transform.translation.x, 3};
}

void blend(Property property, PointView from, PointView to, float share, PointRow result) {
  if (share == 0) {
    std::ranges::copy(from, result.begin());
  } else if (property == Property::rotation) {
    const glm::quat turn =
        slerp(quaternion(load<vec4>(from, 0)), quaternion(load<vec4>(to, 0)), share);
    store(result, 0, components(normalize(turn)));
  } else if (property == Property::weights) {
    for (size_t i = 0; i < from.size(); ++i) result[i] = std::lerp(from[i], to[i], share);
  } else {
    store(result, 0, mix(load(from, 0), load(to, 0), share));
  }
}

void hold(Channel& channel, float time) {
  const bool is_first = time < channel.times.front();
  if (!is_first && time <= channel.times.back()) return;
  const size_t width = channel.width();
  const std::span<const float> end = channel.value(is_first ? 0 : channel.times.size() - 1);
  const std::vector<float> value(end.begin(), end.end());
  const auto outside = [&](std::vector<float>& all) { return is_first ? all.begin() : all.end(); };
  channel.times.insert(outside(channel.times), time);
  channel.values.insert(outside(channel.values), value.begin(), value.end());
  if (channel.slopes.empty()) return;
  // The old end's outer slope had no meaning until now.
  const std::span slopes(channel.slopes);
  std::ranges::fill(is_first ? slopes.first(width) : slopes.last(width), 0.0F);
  channel.slopes.insert(outside(channel.slopes), 2 * width, 0);
}

bool move_alike(const Channel& a, const Channel& b) {
  constexpr double rounding = 1e-4;
  if (a.width() != b.width()) return false;
  std::vector<float> first(a.width());
  std::vector<float> second(a.width());
  const auto agree_at = [&](double time) {
    a.sample(time, first);
    b.sample(time, second);
    double gap = 0;
    double opposite = 0;  // A quaternion is the same rotation as its negative.
    double size = 1;
    for (size_t i = 0; i < first.size(); ++i) {
      gap = std::max<double>(gap, std::abs(first[i] - second[i]));
      opposite = std::max<double>(opposite, std::abs(first[i] + second[i]));
      size = std::max<double>(size, std::abs(first[i]));
    }
    return (a.property == Property::rotation ? std::min(gap, opposite) : gap) <= rounding * size;
  };
  for (const Channel* channel : {&a, &b}) {
    double last = channel->times.front();
    for (const double time : channel->times) {
      // Off the middle, where an ease and a straight line would cross.
      if (!agree_at(time) || !agree_at(std::lerp(last, time, 0.3))) return false;
      last = time;
    }
  }
  return true;
}

std::vector<float> sample_times(const Clip& clip) {
  constexpr float rate = 29.9F;  // Keys at 30 to a second need none between them.
  constexpr float most_steps = 256;
  std::vector<float> keys;
  for (const Channel& channel : clip.channels) {
    // Most channels have the times of the one before.
    if (!std::ranges::equal(std::span(keys).last(std::min(keys.size(), channel.times.size())),
                            channel.times)) {
      keys.insert(keys.end(), channel.times.begin(), channel.times.end());
    }
  }
  std::ranges::sort(keys);
  std::vector<float> times;
  for (const float key : keys) {
    const float last = times.empty() ? key : times.back();
    const auto steps =
        static_cast<int>(std::clamp(std::ceil((key - last) * rate), 1.0F, most_steps));
    for (int step = 1; step <= steps; ++step) {
      const float time = std::lerp(last, key, static_cast<float>(step) / static_cast<float>(steps));
      if (times.empty() || time > times.back()) times.push_back(time);
    }
  }
  return times;
}

}  // namespace kiln::scene
