#pragma once

#include "kiln/formats/bsp/entities.hpp"
#include "kiln/lightmap/lamp.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln::pack {

/// From a place in a map to a node of its scene.
struct MapSpace {
  float unit = 1;  ///< In metres.
  /// Source's 3D sky is a miniature about this point, which stands for the map's origin.
  glm::vec3 origin{0};
  float scale = 1;

  /// For a node that is as large as the scene's others.
  scene::Transform at(glm::vec3 position, const glm::mat3& rotation = glm::mat3(1)) const;
  /// For one whose mesh is in the map's units.
  scene::Transform for_mesh(glm::vec3 position, const glm::mat3& rotation = glm::mat3(1),
                            glm::vec3 stretch = glm::vec3(1)) const;
};

/// With its keys under `extras.entity`. A key that it has several times holds a list.
scene::Node entity_node(const bsp::Entity& entity, const MapSpace& space);

/// What a player sees who appears at the entity that is node `parent`.
scene::Node camera_node(uint32_t parent, float eye_height, const MapSpace& space);

scene::Node lamp_node(const lightmap::Lamp& lamp, const MapSpace& space);

}  // namespace kiln::pack
