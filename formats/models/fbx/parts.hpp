#pragma once

#include "kiln/formats/models/fbx/hierarchy.hpp"
#include "kiln/formats/models/fbx/shapes.hpp"

namespace kiln::fbx {

/// A node that shows a mesh with morph targets.
struct Morphed {
  uint32_t node = 0;
  std::vector<BlendChannel> channels;
};

/// Adds the meshes that the models show, with their materials.
std::vector<Morphed> add_parts(const Document& document, const Hierarchy& hierarchy,
                               Import& import);

}  // namespace kiln::fbx
