#pragma once

#include <set>

#include "kiln/formats/models/pictures/treatment.hpp"

// FBX and OBJ have a map each for roughness, metal, occlusion and opacity. glTF has the first three
// in G, B and R of one picture, and opacity in the base colour's alpha.
namespace kiln::pictures {

/// A picture that is yet to be made.
struct Mix {
  std::vector<uint32_t> sources;  ///< Pictures of the scene.
  std::vector<Pick> picks;        ///< None for one source that is taken whole.

  auto operator<=>(const Mix&) const = default;
};

/// Leaves the material only slots of glTF's, and returns what each of its textures now shows. A
/// loose map takes the place of its factor. Those that need a `broken` picture are left out.
std::vector<Mix> pack_loose_maps(scene::Material& material, const std::set<uint32_t>& broken,
                                 Warnings& warnings);

}  // namespace kiln::pictures
