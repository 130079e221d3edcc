#pragma once

#include "kiln/mesh/scene_types.hpp"
#include "kiln/scene/mend.hpp"

namespace kiln::mesh {

/// Rounding leaves seams open by a hair, as where an angle of 2 pi meets one of 0. Nobody sees that
/// in the source, but the two sides would be reduced apart. This finds the border vertices that are
/// meant as one, each with the one that it should move onto. A vertex goes by its first point.
/// The vertices of the points in `fixed` are left alone.
std::vector<Edge> hairline_cracks(const Mesh& mesh, std::span<const uint32_t> fixed = {});

/// For each point, the one that stands for its vertex once those `welds` are made.
std::vector<uint32_t> welded_vertices(const Points& points, std::span<const Edge> welds);

}  // namespace kiln::mesh
