#pragma once

#include <set>

#include "kiln/formats/bsp/source_lumps.hpp"
#include "kiln/lightmap/lamp.hpp"

namespace kiln::bsp {

/// A lamp as Source's compiler leaves it for the engine, which lights models by it.
struct WorldLight {
  enum class Kind { surface, point, spot, sun };

  Kind kind = Kind::point;
  glm::vec3 position{};
  glm::vec3 direction{0, 0, -1};  ///< In which its light travels. Of length 1.
  glm::vec3 intensity{};          ///< On the scale of decoded luxels.
  glm::vec3 falloff{0, 0, 1};     ///< The light is divided by x + y d + z d^2.
  float radius = 0;               ///< Where it ends, or 0.
  /// A spot's light fades between these, by that power.
  float inner_cosine = 1;
  float outer_cosine = 0;
  float exponent = 1;
  bool is_in_ambient_cubes = false;

  /// The unit vector from the point to the lamp.
  glm::vec3 way_from(glm::vec3 point) const;
  /// The light on a surface there that faces the lamp.
  glm::vec3 light_at(glm::vec3 point) const;
  /// One that falls off by the square of the distance, and agrees at 100 units.
  lightmap::Lamp as_lamp() const;
};

/// Those that are on at the start. The sky's diffuse light is in the ambient cubes.
std::vector<WorldLight> read_world_lights(Lumps& lumps, lightmap::Set set,
                                          const std::set<int>& styles_off);

}  // namespace kiln::bsp
