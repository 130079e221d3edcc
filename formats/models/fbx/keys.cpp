// Autodesk does not say how automatic tangents are found. The rules here are those that the ufbx
// project (github.com/ufbx/ufbx) has measured from Maya and MotionBuilder.
#include <algorithm>
#include <cmath>

#include "kiln/core/error.hpp"
#include "kiln/formats/models/fbx/curve.hpp"

namespace kiln::fbx {
namespace {

using Key = Curve::Key;
using Shape = Curve::Shape;

enum Flag : uint32_t {
  constant = 1 << 1,
  cubic = 1 << 3,
  constant_next = 1 << 8,  ///< Of a constant key.
  tcb = 1 << 9,
  user = 1 << 10,
  flat_if_level = 1 << 12,
  time_independent = 1 << 13,
  no_overshoot = 1 << 14,
  weighted_out = 1 << 24,
  weighted_next_in = 1 << 25,
};

/// What a run of keys shares. It describes the way from each to the next, and so holds that one's
/// incoming tangent.
struct Attributes {
  uint32_t flags = 0;
  /// Two slopes and two packed weights. An automatic key has biases in place of the slopes, and a
  /// TCB key has its tension, continuity and bias.
  std::array<float, 3> data{};

  bool has(Flag flag) const { return (flags & flag) != 0; }
  Shape shape() const {
    if (has(constant)) return has(constant_next) ? Shape::hold_next : Shape::hold;
    return has(cubic) ? Shape::cubic : Shape::linear;
  }
  float weight(Flag flag, int shift) const {
    const uint32_t packed = std::bit_cast<uint32_t>(data[2]) >> shift & 0xFFFF;
    return has(flag) ? std::min(static_cast<float>(packed) / 9999, 1.0F) : Curve::Tangent().weight;
  }
};

/// The straight way from one key to the next.
struct Chord {
  double seconds = 0;  ///< 0 where there is no next key.
  double rise = 0;

  bool exists() const { return seconds > 0; }
  double slope() const { return exists() ? rise / seconds : 0; }
};

/// Kochanek and Bartels, "Interpolating splines with local tension, continuity, and bias control".
void set_tcb_slopes(Key& key, const Attributes& attributes, Chord before, Chord after) {
  const auto [tension, continuity, bias] = attributes.data;
  const double share = (1.0 - tension) * (before.exists() && after.exists() ? 0.5 : 1);
  const double behind = share * (1 + bias) * before.slope();
  const double ahead = share * (1 - bias) * after.slope();
  key.in.slope = static_cast<float>(behind * (1 - continuity) + ahead * (1 + continuity));
  key.out.slope = static_cast<float>(behind * (1 + continuity) + ahead * (1 - continuity));
}

/// A bias of more than 500% also steepens the slope by a fixed amount.
double steepening(double bias) {
  const double excess = std::max(std::abs(bias) / 100 - 5, 0.0);
  return 40 * excess * excess;
}

/// At a curve's first or last key.
double end_slope(const Attributes& attributes, Chord chord, double bias) {
  if (attributes.has(no_overshoot) || (attributes.has(flat_if_level) && chord.rise == 0)) return 0;
  if (attributes.has(time_independent)) return chord.slope();
  return chord.slope() + std::copysign(steepening(bias), bias);
}

double inner_slope(const Key& key, const Attributes& attributes, Chord before, Chord after,
                   double bias) {
  if (attributes.has(flat_if_level) && (before.rise == 0 || after.rise == 0)) return 0;
  const double seconds = before.seconds + after.seconds;
  double slope = (before.rise + after.rise) / seconds;
  if (!attributes.has(time_independent)) {
    slope = (slope + std::lerp(before.slope(), after.slope(), before.seconds / seconds)) / 2;
    const double pull = (bias > 0 ? after : before).slope() - slope;
    slope += pull * std::abs(bias) / 100 +
             std::copysign(steepening(bias), std::abs(pull) > 1e-5 ? pull : bias);
  }
  if (attributes.has(no_overshoot)) {
    // Neither handle may pass the value of the neighbour on its side.
    for (const auto& [chord, weight] :
         {std::pair(before, key.in.weight), {after, key.out.weight}}) {
      const double steepest = weight > 0 ? chord.slope() / weight : 0;
      slope = std::clamp(slope, std::min(steepest, 0.0), std::max(steepest, 0.0));
    }
  }
  return slope;
}

void set_automatic_slopes(Key& key, const Attributes& attributes, Chord before, Chord after) {
  const double in_bias = -key.in.slope;
  const double out_bias = key.out.slope;
  if (before.exists() && after.exists()) {
    key.in.slope = static_cast<float>(inner_slope(key, attributes, before, after, in_bias));
    key.out.slope = out_bias == in_bias
                        ? key.in.slope
                        : static_cast<float>(inner_slope(key, attributes, before, after, out_bias));
  } else {
    key.in.slope = key.out.slope =
        static_cast<float>(before.exists() ? end_slope(attributes, before, in_bias)
                                           : end_slope(attributes, after, out_bias));
  }
}

/// Sets the way from `key` to `next`. That of the key before must have been set.
void set_tangents(Key& key, Key& next, const Attributes& attributes, Chord before, Chord after) {
  key.shape = attributes.shape();
  if (key.shape == Shape::linear) key.out.slope = next.in.slope = static_cast<float>(after.slope());
  if (key.shape != Shape::cubic) return;
  if (attributes.has(tcb)) return set_tcb_slopes(key, attributes, before, after);
  key.out = {attributes.data[0], attributes.weight(weighted_out, 0)};
  next.in = {attributes.data[1], attributes.weight(weighted_next_in, 16)};
  if (!attributes.has(user)) set_automatic_slopes(key, attributes, before, after);
}

/// Not all are truly floats, so since 7.2 a text file has their bits as integers.
std::vector<float> read_attribute_data(const Document& document, const Record& record) {
  if (!document.is_text() || document.version() < 7200) return document.numbers<float>(record);
  std::vector<float> data;
  for (const double number : document.numbers<double>(record)) {
    const bool is_bits = number == std::floor(number) && std::abs(number) < 0x1p32;
    data.push_back(is_bits ? std::bit_cast<float>(static_cast<uint32_t>(std::llround(number)))
                           : static_cast<float>(number));
  }
  return data;
}

std::vector<Key> read_plain_keys(const Document& document, const Record& curve) {
  const std::vector<int64_t> times = document.numbers<int64_t>(curve["KeyTime"]);
  const std::vector<float> values = document.numbers<float>(curve["KeyValueFloat"]);
  if (times.size() != values.size()) {
    fail(ErrorKind::invalid, "a curve has {} times, but {} values", times.size(), values.size());
  }
  if (!std::ranges::is_sorted(times)) fail(ErrorKind::invalid, "a curve's keys go back in time");
  std::vector<Key> keys(times.size());
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = {static_cast<double>(times[i]), values[i]};
  return keys;
}

}  // namespace

std::vector<Key> read_keys(const Document& document, const Record& curve) {
  std::vector<Key> keys = read_plain_keys(document, curve);
  const std::vector<int32_t> flags = document.numbers<int32_t>(curve["KeyAttrFlags"]);
  const std::vector<int32_t> runs = document.numbers<int32_t>(curve["KeyAttrRefCount"]);
  const std::vector<float> data = read_attribute_data(document, curve["KeyAttrDataFloat"]);
  if (runs.size() != flags.size() || data.size() != 4 * flags.size()) {
    fail(ErrorKind::invalid, "a curve's lists of key attributes differ in length");
  }
  size_t done = 0;
  Chord before;
  for (size_t run = 0; run < runs.size(); ++run) {
    const Attributes attributes{static_cast<uint32_t>(flags[run]),
                                {data[4 * run], data[4 * run + 1], data[4 * run + 2]}};
    for (int32_t i = 0; i < runs[run] && done < keys.size(); ++i) {
      Key& key = keys[done++];
      Key beyond = key;
      Key& next = done < keys.size() ? keys[done] : beyond;
      const Chord after{(next.time - key.time) / document.ticks_per_second(),
                        double{next.value} - key.value};
      set_tangents(key, next, attributes, before, after);
      before = after;
    }
  }
  // With no attributes at all, the keys are linear.
  if (done < keys.size() && !runs.empty()) {
    fail(ErrorKind::invalid, "a curve has {} keys, but attributes for {}", keys.size(), done);
  }
  return keys;
}

}  // namespace kiln::fbx
