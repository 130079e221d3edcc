#include "kiln/ship/thin_channel.hpp"

#include <meshoptimizer.h>

#include "kiln/scene/keys.hpp"
#include "kiln/scene/points.hpp"
#include "kiln/scene/rounding.hpp"

namespace kiln::ship {
namespace {

using namespace scene;
using Keys = std::vector<size_t>;

// About what a compressed file spends, in bytes. Times of its own need an accessor's JSON too.
constexpr size_t key_bytes = 3;
constexpr size_t time_bytes = 3;
constexpr size_t accessor_bytes = 100;

float gap(Property property, PointView a, PointView b) {
  if (property == Property::translation) return distance(load(a, 0), load(b, 0));
  if (property == Property::rotation) {
    const auto p = load<vec4>(a, 0);
    const auto q = load<vec4>(b, 0);
    return 2 * std::sqrt(std::min(length2(p - q), length2(p + q)));
  }
  float largest = 0;
  for (size_t i = 0; i < a.size(); ++i) largest = std::max(largest, std::abs(a[i] - b[i]));
  return largest;
}

void round_rotations(Channel& channel, float allowance) {
  // Rounding turns by up to about twice the step. Where even 16 bits are too few, floats stay.
  const float step = std::min(step_below(allowance / 2), 0x1p-7F);
  if (step < 0x1p-16F) return;
  channel.step = std::max(step, 0x1p-15F);
  const size_t count = channel.times.size();
  std::vector<int16_t> shorts(4 * count);
  meshopt_encodeFilterQuat(shorts.data(), count, 8, 1 - std::ilogb(channel.step),
                           channel.values.data());
  meshopt_decodeFilterQuat(shorts.data(), count, 8);
  for (size_t at = 0; at < shorts.size(); at += 4) {
    const vec4 rotation(shorts[at], shorts[at + 1], shorts[at + 2], shorts[at + 3]);
    store(channel.values, at, normalize(rotation));
  }
}

Channel rounded(Channel channel, float allowance) {
  if (channel.property == Property::rotation) {
    round_rotations(channel, allowance);
    return channel;
  }
  channel.step = step_below(allowance);
  for (float& value : channel.values) value = round_to(value, channel.step);
  return channel;
}

/// Finds the keys of `stored` from which a player gets back those of `source`.
class KeyChooser {
 public:
  KeyChooser(const Channel& source, const Channel& stored, float allowance)
      : source_(source),
        stored_(stored),
        allowance_(allowance),
        last_(source.times.size() - 1),
        between_(source.width()) {}

  /// Channels that keep every second key, or every fourth, can share their times.
  Keys cheapest() {
    size_t stride = 1;
    while (stride < last_ && spans_all(every(2 * stride))) stride *= 2;
    Keys shared = every(stride);
    const size_t bytes = key_bytes * std::max<size_t>(1, source_.width() / 3);
    if (shared.size() * bytes <= accessor_bytes) return shared;
    Keys own = fewest();
    const bool pays = own.size() * (bytes + time_bytes) + accessor_bytes < shared.size() * bytes;
    return pays ? own : shared;
  }

 private:
  Keys every(size_t stride) const {
    Keys keys;
    for (size_t key = 0; key < last_; key += stride) keys.push_back(key);
    keys.push_back(last_);
    return keys;
  }

  /// From each key the next is sought by doubling and then halving, so that long stretches cost
  /// little more than their length.
  Keys fewest() {
    Keys keys{0};
    while (keys.back() < last_) {
      const size_t from = keys.back();
      size_t good = from + 1;
      size_t bad = last_ + 1;
      while (good + 1 < bad) {
        const size_t to = bad > last_ ? std::min(last_, 2 * good - from) : (good + bad) / 2;
        (spans(from, to) ? good : bad) = to;
      }
      keys.push_back(good);
    }
    return keys;
  }

  bool spans_all(const Keys& keys) {
    const auto fails = [&](size_t from, size_t to) { return !spans(from, to); };
    return std::ranges::adjacent_find(keys, fails) == keys.end();
  }

  bool spans(size_t from, size_t to) {
    const PointView start = stored_.value(from);
    const PointView end = stored_.value(to);
    const bool turns = source_.property == Property::rotation;
    // Near a half turn, players could disagree on the shorter way.
    if (turns && to > from + 1 && std::abs(dot(load<vec4>(start, 0), load<vec4>(end, 0))) < 0.1F) {
      return false;
    }
    const std::vector<float>& times = source_.times;
    for (size_t key = from + 1; key < to; ++key) {
      const float share = source_.interpolation == Interpolation::step
                              ? 0
                              : (times[key] - times[from]) / (times[to] - times[from]);
      blend(source_.property, start, end, share, between_);
      if (gap(source_.property, between_, source_.value(key)) > allowance_) return false;
    }
    return true;
  }

  const Channel& source_;
  const Channel& stored_;
  float allowance_;
  size_t last_;
  std::vector<float> between_;
};

Channel with_keys(const Channel& channel, const Keys& keys) {
  Channel result{channel.node, channel.property, channel.interpolation};
  result.step = channel.step;
  for (const size_t key : keys) {
    result.times.push_back(channel.times[key]);
    result.values.insert(result.values.end(), channel.value(key).begin(), channel.value(key).end());
  }
  return result;
}

/// A spline stays one, unless straight lines follow it and are smaller.
Channel thin_spline(const Channel& spline, float allowance) {
  const Channel lines = linearized(spline);
  std::vector<float> wanted(spline.width());
  std::vector<float> found(spline.width());
  for (size_t key = 1; key < lines.times.size(); ++key) {
    const double time = std::midpoint(lines.times[key - 1], lines.times[key]);
    spline.sample(time, wanted);
    lines.sample(time, found);
    if (gap(spline.property, wanted, found) > allowance / 2) return spline;
  }
  Channel thin = thin_channel(lines, allowance / 2);
  // A cubic key is three values, all in floats.
  return thin.times.size() < 6 * spline.times.size() ? thin : spline;
}

}  // namespace

bool stays_near(const Channel& channel, std::span<const float> value, float allowance) {
  if (channel.interpolation == Interpolation::cubic) {
    return stays_near(linearized(channel), value, allowance);
  }
  for (size_t key = 0; key < channel.times.size(); ++key) {
    if (gap(channel.property, channel.value(key), value) > allowance) return false;
  }
  return true;
}

Channel thin_channel(const Channel& source, float allowance) {
  if (source.interpolation == Interpolation::cubic) return thin_spline(source, allowance);
  if (stays_near(source, source.value(0), allowance / 2)) {
    Channel still = rounded(with_keys(source, {0}), allowance / 2);
    still.times = {0};
    still.interpolation = Interpolation::linear;
    return still;
  }
  const Channel stored = rounded(source, allowance);
  return with_keys(stored, KeyChooser(source, stored, allowance).cheapest());
}

}  // namespace kiln::ship
