#pragma once

#include "kiln/pipelines/recipe/expansion.hpp"
#include "kiln/pipelines/recipes/pack/conversion.hpp"
#include "kiln/pipelines/recipes/pack/scenes/map_scene.hpp"

namespace kiln::pack {

/// Adds the job of each look once, however many maps ask for it.
class LookPlanner {
 public:
  LookPlanner(Expansion& expansion, Conversion& conversion, const SceneSettings& settings)
      : expansion_(expansion), conversion_(conversion), settings_(settings) {}

  /// Adds the looks that it needs to `looks`, which its indices count in. `most_gain` is as
  /// `LookOrder` has it.
  MaterialOrder plan_material(const FoundMaterial& material, bool adds, float most_gain,
                              std::vector<Need>& looks);

  struct SkyFiles {
    Path look;
    Path cube;  ///< Its light, in the scene's axes.
  };
  SkyFiles plan_sky(const FoundMaterial& sky);

 private:
  struct Draft {
    LookOrder order;
    std::vector<const File*> files;

    ImageSource source_of(const File* file, materials::ImagePart part = {});
  };

  Draft draft_of(const FoundMaterial& material) const;
  void add_engine_maps(const FoundMaterial& material, materials::Slot albedo, Draft& draft);
  Path add(const Draft& draft, bool is_sky = false);

  Expansion& expansion_;
  Conversion& conversion_;
  const SceneSettings& settings_;
  std::set<Path> added_;
};

}  // namespace kiln::pack
