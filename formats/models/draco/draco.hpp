#pragma once

#include <map>
#include <vector>

#include "kiln/core/bytes.hpp"

namespace kiln::importing {

/// What KHR_draco_mesh_compression holds for one primitive.
struct DracoMesh {
  size_t point_count = 0;
  std::vector<uint32_t> indices;
  /// By the id that the extension gives each. Integers are as they are stored, not normalised.
  std::map<uint32_t, std::vector<float>> attributes;
};

/// Few files need libdraco, so it is loaded with a module.
using DracoDecoder = DracoMesh (*)(ByteView packed);

}  // namespace kiln::importing
