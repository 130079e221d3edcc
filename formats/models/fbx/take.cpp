#include "kiln/formats/models/fbx/take.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace kiln::fbx {
namespace {

dvec3 signed_power(dvec3 base, double exponent) {
  if (exponent == 0) return dvec3(1);
  return sign(base) * pow(abs(base), dvec3(exponent));
}

std::optional<Interval> stated_interval(const Properties& stack, std::string_view start,
                                        std::string_view stop) {
  const Interval interval{static_cast<double>(stack.integer(start).value_or(0)),
                          static_cast<double>(stack.integer(stop).value_or(0))};
  return interval.stop > interval.start ? std::optional(interval) : std::nullopt;
}

}  // namespace

dvec3 Track::apply(const Layer& layer, dvec3 below, double time) const {
  const dvec3 value(layer.curves[0].at(time), layer.curves[1].at(time), layer.curves[2].at(time));
  if (layer.blend == Blend::replace) return value;
  const bool adds = layer.blend == Blend::add;
  const double weight = std::clamp(layer.percent.at(time) / 100, 0.0, 1.0);
  switch (layer.algebra) {
    case Algebra::numbers: return (adds ? below : below * (1 - weight)) + value * weight;
    case Algebra::factors:
      return (adds ? below : signed_power(below, 1 - weight)) * signed_power(value, weight);
    case Algebra::rotations: break;
  }
  const glm::dquat from = order_.rotation(below);
  const glm::dquat turn = order_.rotation(value);
  return order_.angles(slerp(from, adds ? from * turn : turn, weight));
}

dvec3 Track::at(double time) const {
  dvec3 value = stored_;
  for (const Layer& layer : layers_) value = apply(layer, value, time);
  return value;
}

void Track::add_curves(Curves& curves) const {
  for (const Layer& layer : layers_) {
    if (layer.percent.has_keys()) curves.push_back(&layer.percent);
    for (const Curve& curve : layer.curves) {
      if (curve.has_keys()) curves.push_back(&curve);
    }
  }
}

Take::Take(const Document& document, const Object& stack)
    : document_(document), name_(document.name_of(stack)) {
  const std::vector<const Object*> layers = document.sources(stack, "AnimationLayer");
  const auto is_solo = [](const Object* layer) { return layer->properties.flag("Solo"); };
  const bool has_solo = std::ranges::any_of(layers, is_solo);
  if (!layers.empty()) base_layer_ = layers.front();
  for (const Object* layer : layers) {
    const bool is_heard = !has_solo || is_solo(layer) || layer == base_layer_;
    if (is_heard && !layer->properties.flag("Mute")) add_layer(*layer);
  }
  std::optional<Interval> stated = stated_interval(stack.properties, "LocalStart", "LocalStop");
  if (!stated) stated = stated_interval(stack.properties, "ReferenceStart", "ReferenceStop");
  interval_ = stated ? *stated : interval_of_keys();
}

void Take::add_layer(const Object& layer) {
  for (const Object* node : document_.sources(layer, "AnimationCurveNode")) {
    document_.spend(32 * node->destinations.size());
    for (const auto& [object, property] : node->destinations) {
      if (!property.empty()) drivers_[{object, property}].push_back({node, &layer});
    }
  }
}

Interval Take::interval_of_keys() const {
  constexpr double never = std::numeric_limits<double>::infinity();
  Interval keyed{never, -never};
  for (const auto& [subject, drivers] : drivers_) {
    for (const Driver& driver : drivers) {
      for (const Link& curve : document_.links(*driver.node, "AnimationCurve")) {
        for (const double time : document_.numbers<double>(curve.object->record["KeyTime"])) {
          if (std::abs(time) > 0x1p63) continue;
          keyed = {std::min(keyed.start, time), std::max(keyed.stop, time)};
        }
      }
    }
  }
  return keyed.start <= keyed.stop ? keyed : Interval();
}

std::vector<Take::Subject> Take::subjects() const {
  std::vector<Subject> all;
  all.reserve(drivers_.size());
  for (const auto& [subject, drivers] : drivers_) all.push_back(subject);
  return all;
}

std::array<Curve, 3> Take::read_curves(const Driver& driver, Subject subject, dvec3 stored) const {
  // A vector's channels are named after the axes, and a single number's after its property.
  constexpr std::array<std::string_view, 3> axes{"d|X", "d|Y", "d|Z"};
  const Properties& given = driver.node->properties;
  stored.x = given.number("d|" + std::string(subject.second)).value_or(stored.x);
  std::array<Curve, 3> curves;
  for (int axis = 0; axis < 3; ++axis) {
    stored[axis] = given.number(axes[axis]).value_or(stored[axis]);
    curves[axis] = Curve(stored[axis]);
  }
  for (const auto& [curve, channel] : document_.links(*driver.node, "AnimationCurve")) {
    const int axis = channel == axes[1] ? 1 : channel == axes[2] ? 2 : 0;
    if (!curves[axis].has_keys()) curves[axis] = Curve(document_, *curve, stored[axis]);
  }
  return curves;
}

Track::Layer Take::read_layer(const Driver& driver, Subject subject, dvec3 stored) const {
  document_.spend(sizeof(Track::Layer));
  Track::Layer layer{.curves = read_curves(driver, subject, stored)};
  const Properties& settings = driver.layer->properties;
  const int64_t mode = settings.integer("BlendMode").value_or(0);
  if (driver.layer == base_layer_ || mode == 1) return layer;
  layer.blend = mode == 0 ? Track::Blend::add : Track::Blend::mix;
  if (subject.second == "Lcl Rotation" && !settings.flag("RotationAccumulationMode")) {
    layer.algebra = Track::Algebra::rotations;
  } else if (subject.second == "Lcl Scaling" && !settings.flag("ScaleAccumulationMode")) {
    layer.algebra = Track::Algebra::factors;
  }
  const double percent = settings.number("Weight").value_or(100);
  const auto keyed = drivers_.find({driver.layer, "Weight"});
  layer.percent = keyed == drivers_.end()
                      ? Curve(percent)
                      : read_curves(keyed->second.front(), keyed->first, dvec3(percent))[0];
  return layer;
}

Track Take::track(const Object& object, std::string_view property, double fallback) const {
  Track track;
  track.stored_ = object.properties.vector(property).value_or(dvec3(fallback));
  const auto found = drivers_.find({&object, property});
  if (found == drivers_.end()) return track;
  track.order_ = EulerOrder(object.properties.integer("RotationOrder").value_or(0));
  for (const Driver& driver : found->second) {
    track.layers_.push_back(read_layer(driver, found->first, track.stored_));
  }
  return track;
}

std::vector<double> joints_of(const Document& document, const Curves& curves, Interval interval) {
  std::vector<double> times{interval.start};
  for (const Curve* curve : curves) {
    // Curves mostly have the same times, so the list stays short if each is merged in at once.
    const auto known = std::ssize(times);
    curve->add_joints(document, interval, times);
    document.spend(known);
    const auto added = times.begin() + known;
    if (!std::is_sorted(added, times.end())) std::sort(added, times.end());
    std::inplace_merge(times.begin(), added, times.end());
    times.erase(std::unique(times.begin(), times.end()), times.end());
  }
  return times;
}

}  // namespace kiln::fbx
