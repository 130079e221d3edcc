#pragma once

#include <glm/vec3.hpp>

#include "kiln/mesh/crowd/figure.hpp"

namespace kiln::mesh {

/// A point of the source's surface.
struct Anchor {
  uint32_t triangle = 0;
  vec3 shares{1, 0, 0};
};

/// The cells of a grid that a mesh fills, however many shells, holes and layers it has. The cells'
/// centres are the corners of Freudenthal's tetrahedra, which join each cell to 14 others.
struct Solid {
  static constexpr int neighbor_count = 14;

  /// `mesh` must have some extent.
  explicit Solid(const Mesh& mesh);

  /// Opens a gap wherever parts touch that move apart in one of the poses, as legs do. Returns
  /// whether there were any.
  bool part_limbs(const Mesh& mesh, std::span<const SkinMatrices> poses);

  /// Cuts every handle near its thinnest place, so that each piece is a ball. A handle would cost a
  /// dozen triangles.
  void cut_handles();

  bool has(size_t cell) const { return cells[cell] != none; }
  /// Bit i is set if the cell at `steps[i]` from this one is filled.
  uint32_t neighbors(size_t cell) const;
  /// In cells from `origin`.
  vec3 center(size_t cell) const;

  vec3 origin{0};
  float spacing = 1;
  glm::ivec3 size{0};  ///< With an empty margin of two cells.
  std::array<int, neighbor_count> steps{};
  std::vector<uint32_t> cells;  ///< For each, an anchor near it, or `none` if it is empty.
  std::vector<Anchor> anchors;

 private:
  void mark_surface(const Mesh& mesh);
  std::vector<bool> hidden_cells() const;
  std::vector<bool> enclosed_cells() const;
  void fill(const std::vector<bool>& wanted);
  std::vector<int> depths() const;
};

}  // namespace kiln::mesh
