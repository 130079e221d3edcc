#pragma once

#include <glm/mat3x3.hpp>
#include <glm/vec3.hpp>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kiln/lightmap/mesh.hpp"

namespace kiln::bsp {

/// One block of a map's entity text, and its state at the start of a game, in the map's axes.
struct Entity {
  /// As written, made UTF-8. A key may repeat.
  std::vector<std::pair<std::string, std::string>> keys;
  glm::vec3 origin{};
  glm::mat3 rotation{1};  ///< About `origin`. Forward is +X.
  bool is_hidden = false;
  bool is_volume = false;           ///< Hidden for good, as a trigger is. Others may appear later.
  std::optional<float> eye_height;  ///< Of a spawn point, above `origin`.
  lightmap::Rendering rendering;

  /// That of the last such key, in any letter case. Empty if there is none.
  std::string_view value(std::string_view key) const;
  /// As engines read it: `fallback` without a value, and 0 for one that is no number.
  float number(std::string_view key, float fallback = 0) const;
  glm::vec3 vector(std::string_view key) const;

  std::string classname() const;  ///< In lower case.
  /// Whether `spawnflags` has any of these bits.
  bool has_flag(uint32_t bits) const;
  /// The n of a `model` "*n", which is made of the map's own faces. Else 0.
  size_t brush_model() const;
};

/// Blocks in braces, of keys and values. There is always a first one, the world. Only `keys` is
/// filled in.
std::vector<Entity> parse_entities(std::string_view text);

/// At most four, up to the first that is no number. One that is not finite is 0.
std::vector<float> parse_numbers(std::string_view text);

/// For each entity, the first whose `targetname` is its `target`, or null.
std::vector<const Entity*> find_targets(std::span<const Entity> entities);

/// Of pitch, yaw and roll in degrees: Rz(yaw) Ry(pitch) Rx(roll). Positive pitch looks down.
glm::mat3 rotation_of(glm::vec3 angles);

}  // namespace kiln::bsp
