#pragma once

#include "kiln/core/image.hpp"
#include "kiln/formats/os/path.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln::test {

/// A GLB of `kiln-pack --target gltf`, read back. Places are in the map's own units and axes.
class LoadedMap {
 public:
  explicit LoadedMap(const Path& file, float unit = 0.0254F);

  /// The display values, from 0 to 255, that a viewer shows in that direction.
  glm::vec3 seen(glm::vec3 eye, glm::vec3 direction) const;
  /// The same for a point of a floor, from above.
  glm::vec3 seen_at(glm::vec3 point) const { return seen(point + glm::vec3(0, 0, 4), {0, 0, -1}); }

  /// Both throw if there is none of that name.
  const scene::Node& node(std::string_view name) const;
  const scene::Material& material(std::string_view name) const;

  /// Where a point in the node's own space lies.
  glm::vec3 place_of(const scene::Node& of, glm::vec3 point = {}) const;
  /// Of the node's mesh.
  scene::Box bounds_of(const scene::Node& of) const;

  scene::Scene model;

 private:
  float unit_;
  std::vector<Image> pictures_;
};

/// The largest difference among the channels.
float gap(glm::vec3 a, glm::vec3 b);

}  // namespace kiln::test
