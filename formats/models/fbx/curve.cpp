#include "kiln/formats/models/fbx/curve.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace kiln::fbx {
namespace {

double bezier(double a, double b, double c, double d, double t) {
  const double s = 1 - t;
  return s * s * (s * a + 3 * t * b) + t * t * (3 * s * c + t * d);
}

/// The parameter at which a segment has used that share of its time. With weights of at most 1,
/// time never runs backwards, so bisection finds it.
double bezier_parameter(float out_weight, float in_weight, double share) {
  constexpr float plain = Curve::Tangent().weight;
  if (out_weight == plain && in_weight == plain) return share;
  double t = 0.5;
  for (int halving = 2; halving < 34; ++halving) {
    t += std::ldexp(bezier(0, out_weight, 1.0 - in_weight, 1, t) < share ? 1 : -1, -halving);
  }
  return t;
}

bool is_odd(double whole) { return std::fmod(whole, 2) != 0; }

}  // namespace

Curve::Curve(const Document& document, const Object& curve, double fallback)
    : keys_(read_keys(document, curve.record)),
      before_(read_extrapolation(curve.record["Pre-Extrapolation"])),
      after_(read_extrapolation(curve.record["Post-Extrapolation"])),
      fallback_(fallback),
      ticks_per_second_(document.ticks_per_second()) {
  const auto jumps = [](const Key& from, const Key& to) {
    const bool holds = from.shape == Shape::hold || from.shape == Shape::hold_next;
    return from.value != to.value && (holds || from.time == to.time);
  };
  can_jump_ = std::ranges::adjacent_find(keys_, jumps) != keys_.end() ||
              before_.mode == Extrapolation::repeat || after_.mode == Extrapolation::repeat;
}

Curve::Extrapolation Curve::read_extrapolation(const Record& record) const {
  if (keys_.empty() || period() == 0) return {};
  const Record& type = record["Type"];
  const auto mode = static_cast<Extrapolation::Mode>(
      type.text().empty() ? type.integer().value_or(0) : type.text().front());
  const double count = record["Repetition"].number().value_or(-1);
  switch (mode) {
    case Extrapolation::slope: return {mode};
    case Extrapolation::repeat:
    case Extrapolation::mirror:
    case Extrapolation::accumulate:
      return {mode, count >= 0 ? std::floor(count) : std::numeric_limits<double>::infinity()};
    default: return {};
  }
}

double Curve::at(double time) const {
  if (keys_.empty()) return fallback_;
  const bool is_inside = time >= keys_.front().time && time <= keys_.back().time;
  return is_inside ? interpolate(time) : extrapolate(time);
}

std::vector<Curve::Key>::const_iterator Curve::key_after(double time) const {
  // Times mostly come in order, so it is as a rule the one that was last found, or the next.
  auto key = keys_.begin() + last_found_;
  if (key != keys_.end() && key->time <= time) ++key;
  if ((key != keys_.end() && key->time <= time) || (key != keys_.begin() && key[-1].time > time)) {
    key = std::ranges::upper_bound(keys_, time, {}, &Key::time);
  }
  last_found_ = key - keys_.begin();
  return key;
}

double Curve::interpolate(double time) const {
  const auto to = key_after(time);
  if (to == keys_.begin()) return to->value;
  const Key& from = to[-1];
  if (to == keys_.end() || time == from.time) return from.value;
  const double share = (time - from.time) / (to->time - from.time);
  switch (from.shape) {
    case Shape::hold: return from.value;
    case Shape::hold_next: return to->value;
    case Shape::linear: return std::lerp(double{from.value}, double{to->value}, share);
    case Shape::cubic: break;
  }
  const double seconds = (to->time - from.time) / ticks_per_second_;
  return bezier(from.value, from.value + seconds * from.out.weight * from.out.slope,
                to->value - seconds * to->in.weight * to->in.slope, to->value,
                bezier_parameter(from.out.weight, to->in.weight, share));
}

double Curve::extrapolate(double time) const {
  const bool is_before = time < keys_.front().time;
  const Key& near = is_before ? keys_.front() : keys_.back();
  const Key& far = is_before ? keys_.back() : keys_.front();
  const auto [mode, cycles] = is_before ? before_ : after_;
  if (mode == Extrapolation::slope) {
    const float slope = (is_before ? near.out : near.in).slope;
    return near.value + slope * (time - near.time) / ticks_per_second_;
  }
  if (cycles == 0) return near.value;
  // Counted away from the keys. The last cycle's end is held.
  const double distance = std::abs(time - near.time);
  const double cycle = std::min(std::floor(distance / period()), cycles - 1);
  const double along = std::min(distance - cycle * period(), period()) * (is_before ? -1 : 1);
  if (mode == Extrapolation::mirror && !is_odd(cycle)) return interpolate(near.time - along);
  const double gain = mode == Extrapolation::accumulate ? double{near.value} - far.value : 0;
  return interpolate(far.time + along) + gain * (cycle + 1);
}

void Curve::add_joints(const Document& document, Interval interval,
                       std::vector<double>& times) const {
  if (keys_.empty()) return;
  const double origin = keys_.front().time;
  // Cycle 0 is that of the keys themselves.
  const auto cycle_at = [&](double time) {
    if (period() == 0) return 0.0;
    return std::clamp(std::floor((time - origin) / period()), -before_.cycles, after_.cycles);
  };
  const double first = cycle_at(interval.start);
  const double count = cycle_at(interval.stop) - first + 1;
  document.spend(8 * count * static_cast<double>(keys_.size()));
  for (int64_t i = 0; i < static_cast<int64_t>(count); ++i) {
    const double cycle = first + static_cast<double>(i);
    const bool is_mirrored =
        (cycle < 0 ? before_ : after_).mode == Extrapolation::mirror && is_odd(cycle);
    for (const Key& key : keys_) {
      const double along = is_mirrored ? keys_.back().time - key.time : key.time - origin;
      times.push_back(std::clamp(origin + cycle * period() + along, interval.start, interval.stop));
    }
  }
  if (after_.mode == Extrapolation::slope) times.push_back(interval.stop);
}

}  // namespace kiln::fbx
