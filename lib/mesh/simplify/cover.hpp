#pragma once

#include "kiln/mesh/simplify/shell.hpp"

namespace kiln::mesh {

/// Among the last faces a shell may be a whole limb, or only a plate that lies on another. This
/// tells them apart, by how far samples of the source would be from what is left. The samples of a
/// shell that goes pass to those that cover them, so a hand answers for the fingers that it lost.
class Cover {
 public:
  /// What the loss of a shell lays bare.
  struct Exposure {
    double error = 0;      ///< The growth in area times squared distance.
    double farthest2 = 0;  ///< The largest squared distance.
  };

  /// The surface must be whole still.
  explicit Cover(const Surface& surface);

  /// Whether the faces are so few that searching them all is quick. Nothing else works before.
  bool is_ready() const;

  Exposure exposure(const Shell& shell);

  /// Before the shell goes.
  void bequeath(std::span<const uint32_t> vertices);

 private:
  struct Sample {
    vec3 position{0};
    float area = 0;
    float distance2 = 0;    ///< From the shell that has it now.
    uint32_t cover = none;  ///< The nearest face of another, when it was last searched for.
  };

  float find_cover(Sample& sample, std::span<const uint32_t> vertices);

  const Surface& surface_;
  std::vector<uint32_t> shells_;  ///< For each vertex, the source's shell that it is of.
  std::vector<std::vector<Sample>> samples_;  ///< For each of those.
  std::vector<uint32_t> last_faces_;
};

}  // namespace kiln::mesh
