#pragma once

#include "kiln/mesh/scene_types.hpp"
#include "kiln/scene/paint.hpp"

namespace kiln::mesh {

/// Meshes in one space, as `posed_meshes` gives them.
struct Exhibit {
  std::string label;
  std::vector<Mesh> meshes;
};

/// The exhibits side by side and to one scale, each in its colours and again with its wireframe.
Image draw_exhibits(std::span<const Exhibit> exhibits, const Paints& paints, int columns);

}  // namespace kiln::mesh
