#pragma once

#include "kiln/formats/models/fbx/parts.hpp"

namespace kiln::fbx {

/// Adds a clip for each take that has keys for a transform or a blend shape.
void add_clips(const Document& document, std::span<const Take> takes, const Hierarchy& hierarchy,
               std::span<const Morphed> morphed, Import& import);

}  // namespace kiln::fbx
