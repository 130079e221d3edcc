#pragma once

#include "kiln/mesh/crowd/colors.hpp"
#include "kiln/mesh/crowd/silhouette.hpp"
#include "kiln/scene/mend.hpp"

namespace kiln::mesh {

/// Moves a coarse mesh's vertices and changes their skin weights, so that its silhouettes come to
/// match the album's and its edges to lie where the source's colours meet. No face turns over.
/// The first steps are `stride` times the mean edge long. There must be a step, and a picture.
///
/// Returns the edges, with those first that would gain most from a vertex in their middle.
std::vector<Edge> fit_outline(Mesh& mesh, const Album& album, const ColorProbe& probe, int steps,
                              float stride);

}  // namespace kiln::mesh
