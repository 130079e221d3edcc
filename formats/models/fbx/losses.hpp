#pragma once

#include "kiln/formats/models/fbx/document.hpp"
#include "kiln/formats/models/import.hpp"

namespace kiln::fbx {

/// Warns of the objects and settings that no other part of the reader looks at.
void warn_of_losses(const Document& document, importing::Import& import);

}  // namespace kiln::fbx
