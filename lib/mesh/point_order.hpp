#pragma once

#include "kiln/mesh/multi_mesh.hpp"

namespace kiln::mesh {

/// Reorders the triangles of a level whose indices are still those of points.
void order_for_vertex_cache(Level& level);

/// Takes levels whose indices are all those of points, and gives them the order and the slots that
/// they are drawn with.
///
/// Each block is sorted by the last level that uses a point, the longest-lived first, so a level
/// needs a prefix of each. Ties go by first use, and pairs by their start, which compresses well.
void lay_out(MultiMesh& multi);

}  // namespace kiln::mesh
