#pragma once

#include <memory>

#include "kiln/mesh/junctions/snap.hpp"
#include "kiln/mesh/simplify/simplifier.hpp"

namespace kiln::mesh {

/// A mesh to be reduced, and all that bears on how.
struct Part {
  const Mesh* mesh = nullptr;
  std::span<const Seal> seals;
  std::vector<SkinMatrices> poses;  ///< As `poses_for_reduction` gives them.
  double size = 1;                  ///< Of its unit in the scene, where that is largest.
  size_t copies = 1;                ///< How many times the scene draws it.
};

/// One for each mesh, as `seals` has. They point into both arguments.
std::vector<Part> parts_of(const Scene& model, std::span<const std::vector<Seal>> seals);

/// Parts on their way down through the levels, with one budget for them all. The next collapse is
/// the one that costs least in the scene's space, whichever part it is in.
class Reduction {
 public:
  /// The parts and the paints must outlive it.
  Reduction(std::span<const Part> parts, const Paints& paints, bool geomorphs);
  ~Reduction();

  /// Follows the junctions' schedules to the next level, and then goes on to `ratio` of the
  /// source's triangles as they are drawn. Returns the count that it aimed at.
  size_t advance(double ratio);

  Surface& surface(size_t part);

 private:
  struct Work;

  std::vector<std::unique_ptr<Work>> works_;
  size_t source_triangles_ = 0;
  size_t level_ = 0;
};

}  // namespace kiln::mesh
