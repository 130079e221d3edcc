#pragma once

#include <array>
#include <optional>
#include <vector>

#include "kiln/formats/bsp/source_lumps.hpp"
#include "kiln/scene/geometry.hpp"

// The convex cells into which a Source map is cut, and the bounced light in each.
namespace kiln::bsp {

struct Leaf {
  bool is_solid = false;
  int area = 0;  ///< Rooms that no opening joins have different areas.
  scene::Box box;
};

class LeafTree {
 public:
  LeafTree() = default;
  explicit LeafTree(Lumps& lumps);

  const std::vector<Leaf>& leaves() const { return leaves_; }
  /// Empty if the map has no tree.
  std::optional<size_t> leaf_at(glm::vec3 point) const;

 private:
  struct Node {
    glm::vec4 plane{};
    std::array<int32_t, 2> children{};  ///< In front and behind. Leaf n is -1 - n.
  };

  std::vector<Node> nodes_;
  std::vector<Leaf> leaves_;
};

/// The light on surfaces that face +X, -X, +Y, -Y, +Z and -Z, on the scale of decoded luxels.
struct AmbientCube {
  std::array<glm::vec3, 6> sides{};

  glm::vec3 light_on(glm::vec3 normal) const;
};

class AmbientLight {
 public:
  AmbientLight() = default;
  AmbientLight(Lumps& lumps, lightmap::Set set, const LeafTree& tree);

  /// A blend of the leaf's samples. Black if it has none.
  AmbientCube at(size_t leaf, glm::vec3 point) const;

 private:
  struct Sample {
    AmbientCube cube;
    glm::vec3 share{};  ///< Of the way through its leaf's box.
  };
  struct Range {
    size_t first = 0;
    size_t count = 0;
    scene::Box box;
  };

  void read_ranges(const Table& index, bool wide, const LeafTree& tree);

  std::vector<Sample> samples_;
  std::vector<Range> ranges_;  ///< For each leaf.
};

}  // namespace kiln::bsp
