#pragma once

#include "kiln/pipelines/recipes/pack/scenes/map_light.hpp"

namespace kiln::pack {

/// A surface that is drawn. Unless it has a page, its vertices hold their light as `MapLight` has
/// it.
struct Piece {
  lightmap::Surface surface;
  const MaterialOrder* order = nullptr;
  lightmap::Rendering rendering;
};

struct MeshMaker {
  MapMaterials& materials;
  const MapLight& light;
  SceneLight mode;
  size_t& spare_triangles;  ///< That cutting may still add.

  /// With Y up and in the map's units, about `origin` and turned back by `rotation`. It may have no
  /// primitive.
  scene::Mesh make(std::vector<Piece> pieces, glm::vec3 origin = {},
                   const glm::mat3& rotation = glm::mat3(1), glm::vec3 tint = glm::vec3(1)) const;
};

}  // namespace kiln::pack
