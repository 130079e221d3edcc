#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kiln/core/image.hpp"
#include "kiln/core/json.hpp"
#include "kiln/formats/os/path.hpp"

namespace kiln::test {

/// The folder that kiln-lightmap wrote, read back as a renderer would, and measured.
class BakedMap {
 public:
  struct Corner {
    glm::vec3 position{};  ///< Turned back to Z up, as is the normal.
    glm::vec3 normal{};
    glm::vec2 texture{};
    glm::vec2 lightmap{};
    std::optional<glm::vec3> color;
    float alpha = 1;
  };
  struct Triangle {
    std::array<Corner, 3> corners;
    std::string material;
    std::optional<size_t> page;

    /// Towards the side from which it runs counter-clockwise, and as long as its area.
    glm::dvec3 area() const;
  };

  explicit BakedMap(const Path& folder);

  Json index;
  Json gltf;
  std::vector<Triangle> triangles;
  /// The layers of each page. "embedded" is the copy that the mesh's materials show.
  std::vector<std::map<std::string, Image>> pages;

  /// Of the first page, in the order of the index.
  std::vector<std::string> layer_names() const;
  /// By material, the area that its triangles cover along their normals. Backward ones take away.
  std::map<std::string, double> areas() const;

  /// One luxel of an entry of the index's `faces`.
  glm::vec3 luxel(const Json& face, int x, int y, const std::string& layer = "light") const;
  struct Summary {
    int64_t luxels = 0;
    glm::dvec3 mean{};
    float max = 0;
  };
  Summary summarise(const Json::Array& faces) const;

  /// The largest difference between `expected(position)` and a bilinear sample of the layer, over
  /// points all across the lit triangles that `picks`. A gray layer is held to red. Infinite if
  /// there is no such triangle.
  double light_error(const std::string& layer, const std::function<glm::vec3(glm::vec3)>& expected,
                     const std::function<bool(const Triangle&)>& picks = nullptr) const;

  /// Texels of the faces' cells (luxels and padding, grown to whole blocks) that lie outside their
  /// page or in another cell, or that differ, in any layer, from the face's nearest luxel.
  size_t bleeding_texels(int padding, int block_side = 1) const;
  /// Lit triangles that do not stay between the luxel centres of one face.
  size_t straying_triangles() const;
  /// The share of the pages that the padded faces fill.
  double occupancy(int padding) const;
};

}  // namespace kiln::test
