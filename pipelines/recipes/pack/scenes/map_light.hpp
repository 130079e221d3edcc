#pragma once

#include "kiln/formats/bsp/read_map.hpp"
#include "kiln/formats/models/pictures/treatment.hpp"
#include "kiln/lightmap/packing.hpp"
#include "kiln/pipelines/recipes/pack/scenes/map_materials.hpp"

namespace kiln::pack {

/// A map's baked light as a scene holds it. Whatever the family, light is first the factor on a
/// texture's display values, and ends as a factor in linear light.
class MapLight {
 public:
  /// Lays the light out on pages, and gives the map's surfaces their place there.
  MapLight(bsp::LitMap& map, std::optional<int> overbright);

  /// Float RGB.
  const Image& page(int index) const { return pages_[index]; }
  glm::vec3 of_vertex(glm::vec3 stored) const;
  static glm::vec3 of_linear(glm::vec3 light);

  /// The linear factor that shows the look as the engine does under that light. Most engines
  /// multiply display values, and the sRGB curve is no pure power, so it depends on how dark the
  /// texture is.
  glm::vec3 factor_for(glm::vec3 light, const Look& look) const;

  /// Joins the pages into few pictures for MOZ_lightmap, and gives them to the materials.
  void make_lightmaps(const lightmap::Mesh& mesh, MapMaterials& materials,
                      pictures::Settings settings);

  struct Luxel {
    int page = 0;
    glm::vec2 uv{};
    glm::vec3 color{1};  ///< The vertex colour that goes with it.
  };
  /// On those pictures. A surface without a page has a white luxel, and its light in its colours.
  Luxel luxel_at(int page, glm::vec2 uv) const;
  Luxel luxel_for(glm::vec3 light, const Look& look) const;

 private:
  float factor_for(float light, float texture) const;
  /// As `packing_` lays them out, in bytes. `textures` holds the tones that each page lights.
  std::vector<Image> join_pages(std::span<const Image> textures, float brightest) const;

  const lightmap::Lighting& lighting_;
  std::optional<int> overbright_;
  std::vector<Image> pages_;
  lightmap::Packing packing_;  ///< Of the pages, and last of the white patch.
  float intensity_ = 1;
};

}  // namespace kiln::pack
