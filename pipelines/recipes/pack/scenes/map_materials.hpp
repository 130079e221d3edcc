#pragma once

#include <map>

#include "kiln/lightmap/mesh.hpp"
#include "kiln/pipelines/recipes/pack/scenes/order.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln::pack {

/// A surface is drawn once for each that it has.
enum class Layer { base, second, glow };

/// What the surfaces of one primitive have in common.
struct Finish {
  const MaterialOrder* order = nullptr;
  Layer layer = Layer::base;
  lightmap::Rendering rendering;
  int page = 0;  ///< Of the scene's lightmaps.

  auto operator<=>(const Finish&) const = default;
};

/// Gives a scene the materials and pictures that its surfaces ask for.
class MapMaterials {
 public:
  /// `looks` are those that `order` indexes. All must outlive this.
  MapMaterials(scene::Scene& model, const SceneOrder& order, std::span<const Look> looks,
               SceneLight light);

  /// Null if the planner has not met that name.
  const MaterialOrder* find(const std::string& name, bool adds = false) const;
  const Look& look_of(const MaterialOrder& order, Layer layer = Layer::base) const;
  bool is_drawn(const MaterialOrder* order) const;
  bool is_lit(const Finish& finish) const;

  /// Before any material is asked for. The pictures hold the light divided by `intensity`.
  void set_lightmaps(std::vector<uint32_t> pictures, float intensity);

  uint32_t material_for(const Finish& finish);
  uint32_t add_picture(const std::string& name, const Bytes& file);

 private:
  scene::Material make(const Finish& finish);
  void add_texture(scene::Material& material, scene::TextureUse use, const Bytes& file,
                   bool clamps);
  void add_engine_textures(scene::Material& material, const Look& look, int page);

  scene::Scene& model_;
  std::span<const Look> looks_;
  Look gray_;  ///< For a material without stages.
  SceneLight light_;
  std::map<std::pair<std::string, bool>, const MaterialOrder*> orders_;
  std::map<Finish, uint32_t> materials_;
  std::vector<uint32_t> lightmaps_;
  float intensity_ = 1;
};

}  // namespace kiln::pack
