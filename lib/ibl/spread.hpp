#pragma once

#include <cstddef>

#include "kiln/ibl/sphere.hpp"

namespace kiln {

struct Overflow {
  size_t texels = 0;  ///< How many were over the limit.
  bool lost = false;  ///< Whether the whole sphere had too little room.
};

/// Brings every value down to `limit`, and pours the excess into the nearest texels that have room,
/// across edges and poles. A sun grows wider, and each channel keeps its flux.
Overflow spread_excess(Environment& environment, float limit);

}  // namespace kiln
