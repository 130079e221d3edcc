#pragma once

#include "kiln/mesh/junctions/snap.hpp"
#include "kiln/runtime/mrm.hpp"
#include "kiln/scene/paint.hpp"
#include "kiln/scene/pose.hpp"

namespace kiln::mesh {

/// How far a level may be from the count that it aims at.
inline double slack_of(double target) { return std::max(2.0, 0.02 * target); }

struct Level {
  uint32_t points = 0;  ///< The prefix of the point array that it needs.
  float error = 0;      ///< Its largest distance from the source.
  size_t target = 0;    ///< The number of triangles that was aimed at.
  /// For each primitive. A corner that changes on the way to the next level indexes its slot.
  std::vector<std::vector<Triangle>> triangles;
  std::vector<runtime::Geomorph> geomorphs;  ///< By rising start. No two have the same.
  std::vector<runtime::Range> ranges;        ///< The points to morph and skin.

  size_t triangle_count() const;
  /// Whether it is within 2% or two triangles of its target.
  bool is_on_target() const;
};

/// One part at all its levels of detail.
struct MultiMesh {
  /// [ slots | the source's points | those new in level 1 | ... ], the slots filled for level 0.
  Points points;
  uint32_t slots = 0;
  std::vector<Level> levels;
  std::vector<const Junction*> junctions;
};

enum class Budget {
  per_part,  ///< Each mesh keeps a level's share of its own triangles.
  shared,    ///< The scene does, and each mesh's target is what that leaves it.
};

/// One for each mesh, as `seals` has. `ratios` gives each level's share of the triangles, falling
/// from 1. `paints` may be empty.
std::vector<MultiMesh> build_multi_meshes(const Scene& model, std::span<const double> ratios,
                                          std::span<const std::vector<Seal>> seals, Budget budget,
                                          const Paints& paints);

/// One level of `source`, as a plain mesh that has only the points it uses.
Mesh level_mesh(const Mesh& source, const MultiMesh& multi, size_t level);

/// The mesh's skin in each of the poses, scaled so that the mesh keeps its size. Empty if it has
/// no skin.
std::vector<SkinMatrices> poses_for_reduction(const Scene& model, const Mesh& mesh,
                                              std::span<const std::vector<mat4>> globals);

}  // namespace kiln::mesh
