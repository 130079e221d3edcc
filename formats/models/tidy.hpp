#pragma once

#include "kiln/formats/models/import.hpp"

namespace kiln::importing {

/// Makes of any importer's scene what `ImportedModel` promises.
///
/// - It refuses positions, morph offsets, transforms, bind poses and keys that are not finite.
/// - Normals and tangents get unit length, colours are clamped, and other values that are not
///   finite become plain ones. A normal of zero is a missing one, and is made.
/// - Equal points are merged, idle triangles and empty meshes dropped, and skins shared.
/// - Clips get names of their own, and keys that rise from time 0.
void tidy(Import& import);

}  // namespace kiln::importing
