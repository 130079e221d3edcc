#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kiln/lightmap/mesh.hpp"
#include "kiln/mesh/triangle_tree.hpp"

namespace kiln::lightmap {

/// Finds the triangles of a map's surfaces by where they lie. It keeps no reference to them.
class SurfaceTree {
 public:
  struct Place {
    uint32_t surface = 0;  ///< In the list given.
    uint32_t triangle = 0;
    auto operator<=>(const Place&) const = default;
  };

  explicit SurfaceTree(std::span<const Surface* const> surfaces);

  /// Those whose own boxes meet this one, in order.
  std::vector<Place> in_box(const scene::Box& box) const;
  /// The first that the segment meets from the front.
  std::optional<Place> first_front(glm::vec3 from, glm::vec3 to) const;

 private:
  std::vector<Place> places_;
  std::optional<mesh::TriangleTree> tree_;  ///< Empty without triangles.
};

}  // namespace kiln::lightmap
