#pragma once

#include <array>

#include "kiln/pipelines/recipes/pack/material_library.hpp"

// What a map shows besides the materials of its faces, with the files looked up.
namespace kiln::pack {

/// A prop's model in one of its skins.
struct FoundModel {
  std::string name;
  int skin = 0;
  int body = 0;
  std::array<const File*, 3> files{};  ///< The MDL, VVD and VTX.
  std::vector<std::string> materials;  ///< For each slot.
};

struct FoundCubemap {
  glm::vec3 origin{};
  const File* file = nullptr;  ///< Null if the map has none for it.
};

struct FoundScenery {
  std::vector<FoundModel> models;        ///< Those whose files are all there.
  std::vector<const File*> prop_lights;  ///< For each prop: its VHV file, or null.
  std::deque<FoundMaterial> materials;   ///< Of those models, and of overlays and decals.
  std::optional<FoundMaterial> sky;      ///< The box that the map itself names.
  std::vector<FoundCubemap> cubemaps;
  std::vector<std::string> missing;
};

/// `contents` is the survey of the map in `bytes`.
FoundScenery find_scenery(ByteView bytes, const bsp::LitMap& contents, MaterialLibrary& library,
                          const Lookup& lookup, Preferred preferred, Notes& notes);

}  // namespace kiln::pack
