#pragma once

#include "kiln/formats/models/import.hpp"

namespace kiln::importing {

/// A model of the Source engine. Its VVD and VTX files lie beside it, and its materials in the
/// game's tree around it.
void import_mdl(ByteView bytes, Import& import);

}  // namespace kiln::importing
