#pragma once

#include <vector>

#include "kiln/scene/scene.hpp"

namespace kiln::test {

using scene::Corners;

/// Between two surfaces, sampled by area both ways, in units of the first one's diagonal.
struct SurfaceError {
  double rms = 0;
  double max = 0;  ///< Also over all corners.
  double diagonal = 0;
};

SurfaceError surface_error(const std::vector<Corners>& source, const std::vector<Corners>& other,
                           int samples = 10000);

/// The largest distance either way, over a lattice with `steps` along each edge of every face.
/// Samples by area would miss the peaks, which lie on edges.
double largest_gap(const std::vector<Corners>& source, const std::vector<Corners>& other,
                   int steps);

std::vector<Corners> triangles_of(const std::vector<scene::Mesh>& meshes);

}  // namespace kiln::test
