#pragma once

#include <glm/vec3.hpp>

#include <cstdint>
#include <numbers>

namespace kiln::lightmap {

/// A source of a map's baked light, in the map's own units and axes.
struct Lamp {
  enum class Kind { point, spot, sun };

  Kind kind = Kind::point;
  glm::vec3 position{};
  glm::vec3 direction{0, 0, -1};  ///< In which the light of a spot or a sun travels. Of length 1.
  glm::vec3 color{1};             ///< Linear, with 1 as its largest channel.
  /// The linear factor on the texture of a wall that faces the lamp. A sun's holds everywhere. The
  /// others' holds at a distance of one map unit, and falls with the square of the distance.
  float brightness = 0;
  /// From a spot's axis, in radians: where its light starts to fade, and where it ends.
  float inner_angle = 0;
  float outer_angle = std::numbers::pi_v<float> / 4;
  uint32_t entity = 0;  ///< In the map's entities. 0, the world, if it has none of its own.

  /// In candela, or lux for a sun, such that a matte wall under the lamp is about as bright as an
  /// unlit one with the baked light. `unit` is the map's, in metres.
  float intensity(float unit) const {
    return std::numbers::pi_v<float> * brightness * (kind == Kind::sun ? 1 : unit * unit);
  }
};

}  // namespace kiln::lightmap
