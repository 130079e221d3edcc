#pragma once

#include <optional>

#include "kiln/mesh/triangulation.hpp"

namespace kiln::mesh {

/// A tree of boxes that finds the nearest point of a surface, or the first along a line.
class TriangleTree {
 public:
  struct Hit {
    uint32_t triangle = 0;  ///< Its place in the list given.
    Foot foot;
    uint32_t tests = 0;  ///< How many triangles `nearest` looked at.
  };

  /// There must be a triangle.
  TriangleTree(const Points& points, std::vector<Triangle> triangles);

  const Triangulation& shape() const { return shape_; }

  /// The search ends early at any point within `near_enough`. It starts from `guess`, a triangle.
  Hit nearest(vec3 point, float near_enough = 0, uint32_t guess = 0) const;

  /// The first face that the segment meets from the front, of those that `counts` accepts. The
  /// hit's distance is not filled in.
  std::optional<Hit> first_front(vec3 from, vec3 to,
                                 const std::function<bool(const Hit&)>& counts) const;

  /// Visits each triangle whose own box meets this one.
  void for_each_in(Box box, const std::function<void(uint32_t triangle)>& visit) const;

 private:
  struct Branch {
    Box box;
    uint32_t first = 0;  ///< A leaf's first triangle, or else the second child; the first is next.
    uint32_t count = 0;  ///< Of a leaf's triangles.
  };
  struct Item {
    std::array<float, 3> center;  ///< A vec3 would branch on the axis.
    uint32_t triangle;
  };

  /// The first `count` items lie in the low half of a cell.
  struct Split {
    size_t count;
    Box low;
    Box high;
  };

  static constexpr int max_depth = 64;

  static Split halve(std::span<Item> items, const Box& cell);
  /// `cell` holds the centres. Returns the box that holds the triangles.
  Box build(std::span<Item> items, Box cell, int depth);

  Triangulation shape_;
  std::vector<uint32_t> order_;
  std::vector<Branch> branches_;
};

}  // namespace kiln::mesh
