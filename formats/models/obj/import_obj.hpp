#pragma once

#include "kiln/formats/models/import.hpp"

namespace kiln::importing {

/// Wavefront OBJ with its MTL files. Each object or group becomes a node under one that is named
/// after the file, and a part if it has faces.
void import_obj(ByteView bytes, Import& import);

}  // namespace kiln::importing
