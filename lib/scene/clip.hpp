#pragma once

#include <span>
#include <string>
#include <vector>

#include "kiln/scene/geometry.hpp"
#include "kiln/scene/passthrough.hpp"

namespace kiln::scene {

enum class Property { translation, rotation, scale, weights };

/// From one key to the next: a blend, the first key held, or a Hermite spline.
enum class Interpolation { linear, step, cubic };

struct Channel {
  uint32_t node = 0;
  Property property = Property::translation;
  Interpolation interpolation = Interpolation::linear;
  std::vector<float> times;  ///< In seconds, rising, and not empty.
  std::vector<float> values;
  /// For cubic keys: each one's incoming slope and then its outgoing one, in units a second.
  std::vector<float> slopes;
  /// A power of two to which the values have been rounded, or 0. Of a rotation, that goes for the
  /// three smallest components, in units of the largest that they can be.
  float step = 0;

  size_t width() const { return values.size() / times.size(); }
  std::span<const float> value(size_t key) const {
    return std::span(values).subspan(key * width(), width());
  }
  /// Writes `width()` numbers. Before its first key and after its last, a channel holds still.
  void sample(double time, std::span<float> result) const;

  bool operator==(const Channel&) const = default;
};

struct Clip {
  std::string name;
  std::vector<Channel> channels;
  Passthrough passthrough;

  float duration() const;
};

/// Cubic keys become linear ones, 60 to a second and at most 256 for each. Others stay.
Channel linearized(const Channel& channel);

}  // namespace kiln::scene
