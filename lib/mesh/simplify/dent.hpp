#pragma once

#include "kiln/mesh/simplify/surface.hpp"

namespace kiln::mesh {

/// A junction loses a vertex whatever that costs, and leaves a dent as wide as the faces beside it.
/// This remembers the surface that was there, so that the free vertices round the dent can be moved
/// to make it narrow and shallow.
class Dent {
 public:
  /// A place for a vertex, with the integral of the squared distance from the surface that was.
  struct Fit {
    vec3 position{0};
    double error = 0;
  };

  /// Before `removed` goes.
  Dent(const Surface& surface, uint32_t removed);

  /// The free vertices round it, but for any with dozens of faces.
  std::span<const uint32_t> rim() const { return rim_; }

  /// The places worth trying for the vertex of a star. The first is where it is.
  std::vector<Fit> fits(const Fan& star) const;

 private:
  struct Sample {
    vec3 position;
    float area;
    Triangle vertices;  ///< Of its face.
  };

  /// With the vertex at `position`, and at the best height above that.
  std::pair<Fit, Fit> fit(const Fan& star, std::span<const Sample> samples, vec3 position) const;

  const Surface& surface_;
  vec3 lost_;
  std::vector<uint32_t> rim_;
  std::vector<Sample> samples_;
};

}  // namespace kiln::mesh
