#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "kiln/lightmap/mesh.hpp"

// Pictures that lie on a map's surfaces and share their light. Each becomes new surfaces, which
// float a little above those below, and have their face, entity and lightmap coordinates.
namespace kiln::lightmap {

/// A convex quad that is projected along its normal onto some faces.
struct Overlay {
  std::string material;
  std::array<glm::vec3, 4> corners{};
  std::array<glm::vec2, 4> texture{};  ///< At each corner.
  glm::vec3 normal{0, 0, 1};
  std::vector<int> faces;
  int order = 0;  ///< A higher one lies on top.
};

/// A rectangle on each surface whose plane passes near its centre.
struct Decal {
  std::string material;
  glm::vec3 origin{};
  glm::vec2 size{};  ///< In map units. A map does not give it.
  /// Its axes are those of the texture below. Otherwise it stands upright on a wall, and on a floor
  /// has its top towards +Y.
  bool follows_texture = false;
};

/// Both throw a `limit` error if they would have to clip over 2^23 triangles.
void add_overlays(Mesh& mesh, std::span<const Overlay> overlays);
void add_decals(Mesh& mesh, std::span<const Decal> decals);

}  // namespace kiln::lightmap
