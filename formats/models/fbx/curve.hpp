#pragma once

#include "kiln/formats/models/fbx/document.hpp"

namespace kiln::fbx {

/// A stretch of the file's timeline. Times are in its ticks, which a double holds exactly for two
/// days, so a time that is meant to be a key's is that key's.
struct Interval {
  double start = 0;
  double stop = 0;
};

/// One number as a function of time.
class Curve {
 public:
  /// It stays at `fallback` if it has no keys.
  explicit Curve(double fallback) : fallback_(fallback) {}
  Curve() = default;
  Curve(const Document& document, const Object& curve, double fallback);

  double at(double time) const;

  bool has_keys() const { return !keys_.empty(); }
  /// Whether it may change in no time.
  bool can_jump() const { return can_jump_; }
  /// Appends the times at which one smooth piece ends, as far as they lie in the interval, and
  /// its `stop` if the curve goes on past that.
  void add_joints(const Document& document, Interval interval, std::vector<double>& times) const;

  /// How a key leads to the next.
  enum class Shape : uint8_t { hold, hold_next, linear, cubic };

  /// A Bézier handle.
  struct Tangent {
    float slope = 0;          ///< In units a second.
    float weight = 1.0F / 3;  ///< How far it reaches, as a share of the time to the neighbour.
  };

  struct Key {
    double time = 0;
    float value = 0;
    Shape shape = Shape::linear;
    Tangent in, out;
  };

 private:
  /// What happens before the first key, or after the last. The letters are the file's.
  struct Extrapolation {
    enum Mode : char { hold = 'C', slope = 'K', repeat = 'R', mirror = 'M', accumulate = 'A' };

    Mode mode = hold;
    double cycles = 0;  ///< May be infinite.
  };

  Extrapolation read_extrapolation(const Record& record) const;
  double period() const { return keys_.back().time - keys_.front().time; }
  std::vector<Key>::const_iterator key_after(double time) const;
  double interpolate(double time) const;
  double extrapolate(double time) const;

  std::vector<Key> keys_;
  Extrapolation before_, after_;
  double fallback_ = 0;
  double ticks_per_second_ = 1;
  bool can_jump_ = false;
  mutable ptrdiff_t last_found_ = 0;
};

/// The keys of an AnimationCurve, with the tangents that the file leaves to its reader worked out.
std::vector<Curve::Key> read_keys(const Document& document, const Record& curve);

}  // namespace kiln::fbx
