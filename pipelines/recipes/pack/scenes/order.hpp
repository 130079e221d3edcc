#pragma once

#include "kiln/multipass/flatten.hpp"
#include "kiln/pipelines/recipes/pack/scenes/looks.hpp"

// What the planner has found for one map, and hands to the job that makes its scene.
namespace kiln::pack {

enum class SceneLight { vertex, lightmap, none };

struct MaterialOrder {
  enum class Use { drawn, sky, hidden };

  std::string name;
  bool adds = false;  ///< It is for the entities that are drawn additively.
  Use use = Use::drawn;
  /// Among the job's needs: none for plain gray, and a second for terrain.
  std::vector<int> looks;
  multipass::Fading fading = multipass::Fading::none;
  bool takes_vertex_light = false;  ///< Even where it has a lightmap.
  bool is_two_sided = false;
  bool shows_back = false;
  bool is_decal = false;
  float decal_scale = 1;
  Json extras;

  static auto fields(auto& self) {
    return std::tie(self.name, self.adds, self.use, self.looks, self.fading,
                    self.takes_vertex_light, self.is_two_sided, self.shows_back, self.is_decal,
                    self.decal_scale, self.extras);
  }
};

/// A model in one of its skins.
struct ModelOrder {
  std::string name;
  int skin = 0;
  int body = 0;
  std::array<int, 3> files{};          ///< The MDL, VVD and VTX, among the scene's files.
  std::vector<std::string> materials;  ///< For each slot.

  static auto fields(auto& self) {
    return std::tie(self.name, self.skin, self.body, self.files, self.materials);
  }
};

struct ProbeOrder {
  std::array<float, 3> origin{};
  std::string path;  ///< From the GLB's folder.

  static auto fields(auto& self) { return std::tie(self.origin, self.path); }
};

struct SceneOrder {
  std::vector<MaterialOrder> materials;
  std::vector<ModelOrder> models;
  std::vector<int> prop_lights;             ///< For each prop, its VHV among the scene's files.
  std::vector<int> strays;                  ///< Likewise.
  std::vector<std::string> page_materials;  ///< Those that draw an external page...
  std::vector<int> page_files;              ///< ...and its file.
  int sky = no_file;                        ///< Its look.
  std::string sky_probe;
  std::vector<ProbeOrder> probes;
  std::vector<std::string> missing;

  static auto fields(auto& self) {
    return std::tie(self.materials, self.models, self.prop_lights, self.strays, self.page_materials,
                    self.page_files, self.sky, self.sky_probe, self.probes, self.missing);
  }
};

}  // namespace kiln::pack
