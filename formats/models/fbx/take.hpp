#pragma once

#include <map>

#include "kiln/formats/models/fbx/curve.hpp"
#include "kiln/formats/models/fbx/euler.hpp"

namespace kiln::fbx {

using Curves = std::vector<const Curve*>;

/// One property of one object as a function of time, through all layers of a take.
class Track {
 public:
  /// A single number is in `x`.
  dvec3 at(double time) const;

  bool is_always(dvec3 value) const { return layers_.empty() && stored_ == value; }
  /// Appends those that have keys.
  void add_curves(Curves& curves) const;

 private:
  friend class Take;

  /// What a layer does to the value of those below it.
  enum class Blend { replace, add, mix };
  /// How it does so: number by number, or to the rotation or the scale that they stand for.
  enum class Algebra { numbers, rotations, factors };

  struct Layer {
    Blend blend = Blend::replace;
    Algebra algebra = Algebra::numbers;
    Curve percent;
    std::array<Curve, 3> curves;
  };

  dvec3 apply(const Layer& layer, dvec3 below, double time) const;

  dvec3 stored_{0};
  EulerOrder order_;
  std::vector<Layer> layers_;
};

/// An AnimationStack.
class Take {
 public:
  /// An object, and the name of one of its properties.
  using Subject = std::pair<const Object*, std::string_view>;

  /// The take in which all is as the file stores it.
  explicit Take(const Document& document) : document_(document) {}
  Take(const Document& document, const Object& stack);

  const std::string& name() const { return name_; }
  Interval interval() const { return interval_; }

  /// What it sets, in the order of the objects.
  std::vector<Subject> subjects() const;
  /// Reads the curves anew.
  Track track(const Object& object, std::string_view property, double fallback = 0) const;

 private:
  /// An AnimationCurveNode, and the layer that holds it.
  struct Driver {
    const Object* node = nullptr;
    const Object* layer = nullptr;
  };

  void add_layer(const Object& layer);
  Interval interval_of_keys() const;
  std::array<Curve, 3> read_curves(const Driver& driver, Subject subject, dvec3 stored) const;
  Track::Layer read_layer(const Driver& driver, Subject subject, dvec3 stored) const;

  const Document& document_;
  std::string name_;
  Interval interval_;
  const Object* base_layer_ = nullptr;
  std::map<Subject, std::vector<Driver>> drivers_;
};

/// The times at which any of the curves has a joint, rising from the interval's start.
std::vector<double> joints_of(const Document& document, const Curves& curves, Interval interval);

}  // namespace kiln::fbx
