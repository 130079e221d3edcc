#pragma once

#include <glm/vec4.hpp>

#include "kiln/formats/bsp/entities.hpp"
#include "kiln/formats/bsp/source_lumps.hpp"

namespace kiln::bsp {

/// A model that stands in a Source map. Its point p lies at origin + rotation * (scale * p).
struct Prop {
  std::string model;  ///< The path of its MDL in the game.
  int skin = 0;
  int body = 0;
  glm::vec3 origin{};
  glm::mat3 rotation{1};
  glm::vec3 scale{1};
  glm::vec4 tint{1};                         ///< Display values, and opacity.
  std::optional<glm::vec3> lighting_origin;  ///< In the map. It overrides the model's own.
  std::vector<std::string> light_files;      ///< The embedded VHV files to try, in order.
  std::optional<uint32_t> entity;            ///< Empty for a static prop.
};

/// From the game lumps of the map in `file`. `set` decides which VHV file comes first.
std::vector<Prop> read_static_props(ByteView file, source::OpenMap& map, lightmap::Set set);

/// The tufts of grass and the like that the compiler has strewn over the ground.
size_t count_detail_props(ByteView file, source::OpenMap& map);

/// The `prop_*` entities that show at the start.
std::vector<Prop> entity_props(std::span<const Entity> entities);

}  // namespace kiln::bsp
