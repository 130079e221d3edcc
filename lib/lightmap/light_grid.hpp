#pragma once

#include <glm/vec3.hpp>

#include <span>
#include <vector>

#include "kiln/lightmap/lighting.hpp"
#include "kiln/lightmap/mesh.hpp"

// Quake 3 lights its models from a grid of points, each of which knows where its light comes from.
namespace kiln::lightmap {

struct LightGrid {
  glm::vec3 origin{};  ///< Of the first point.
  glm::vec3 cell{1};
  glm::ivec3 counts{1};
  /// Towards the light, x fastest. Of length 1, or 0 for a point inside a wall.
  std::vector<glm::vec3> directions;

  /// Of length 1, or 0 where all points around lie in walls.
  glm::vec3 direction_at(glm::vec3 point) const;
};

bool has_directions(const Page& page);

/// Gives the layer `direction` to each page that has none. The grid's direction d alone is further
/// from a true deluxemap than the normal n is, so it is n + max(n . d, 0) d, normalised. Luxels
/// that no surface samples stay 0.
void guess_directions(const Mesh& mesh, const LightGrid& grid, std::span<Page> pages);

}  // namespace kiln::lightmap
