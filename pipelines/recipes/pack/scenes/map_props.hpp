#pragma once

#include "kiln/formats/bsp/prop_light.hpp"
#include "kiln/pipelines/recipes/pack/scenes/map_meshes.hpp"

namespace kiln::pack {

/// Makes the meshes of a Source map's props.
class MapProps {
 public:
  /// `files` are the scene's. All must outlive this.
  MapProps(Bake& bake, const SceneOrder& order, std::span<const Path> files, const MeshMaker& maker,
           const bsp::Scenery& scenery, const lightmap::Mesh& world);

  /// Of that prop of the scenery, in `model`. It is `none` if its model is missing or broken.
  uint32_t mesh_of(size_t prop, scene::Scene& model);

  const std::vector<BrokenFile>& broken() const { return broken_; }
  const Warnings& warnings() const { return warnings_; }

 private:
  const studio::Model* read(const ModelOrder& order);
  std::vector<Piece> pieces_of(size_t prop, const ModelOrder& order, const studio::Model& shape);

  Bake& bake_;
  const SceneOrder& order_;
  std::span<const Path> files_;
  const MeshMaker& maker_;
  const bsp::Scenery& scenery_;
  std::optional<bsp::PropLighter> lighter_;
  std::map<std::tuple<std::string, int, int>, const ModelOrder*> orders_;
  std::map<const ModelOrder*, std::optional<studio::Model>> models_;
  std::map<std::pair<const ModelOrder*, std::array<float, 4>>, uint32_t> shared_;
  size_t triangles_ = 0;  ///< Of all meshes so far.
  std::vector<BrokenFile> broken_;
  Warnings warnings_;
};

}  // namespace kiln::pack
