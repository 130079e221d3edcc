#pragma once

#include <array>
#include <cstdint>
#include <glm/vec4.hpp>
#include <vector>

#include "kiln/ibl/sphere.hpp"

namespace kiln {

/// The pieces that a cube's texels cut one row of another grid into.
struct Overlaps {
  size_t count = 0;             ///< The arrays may be longer.
  std::vector<int32_t> column;  ///< In the row.
  std::vector<int32_t> cell;    ///< On the cube's face: y * size + x.
  std::vector<float> weight;    ///< In proportion to the solid angle. Some are 0.

  /// Adds each piece's weighted colour to its cell, with the weight as a fourth channel.
  void add_to_cells(const glm::vec3* row, glm::dvec4* cells) const;
};

/// One face of a grid, the mesh, seen through one face of a cube. Its texels become quadrilaterals
/// that tile the cube's face, which has no pole and no seam, so their areas can be had exactly.
class MeshOnFace {
 public:
  /// In radians. Up to this size, a mesh's texels have straight edges and a linear density.
  static constexpr double largest_texel = 0.0125;

  MeshOnFace(const SphereGrid& mesh, int mesh_face, const SphereGrid& cube, int cube_face);

  void cut_row(int y, Overlaps& overlaps) const;

  /// In the axes of the cube's face, a corner of the mesh lies at scale * column + offset.
  struct Line {
    float scale = 1;
    glm::vec3 offset;
  };
  using Columns = std::array<std::vector<float>, 3>;

 private:
  Columns columns_;
  std::vector<Line> lines_;
  int width_;
  int cube_size_;
};

}  // namespace kiln
