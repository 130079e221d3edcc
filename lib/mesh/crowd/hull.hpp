#pragma once

#include "kiln/mesh/crowd/solid.hpp"

namespace kiln::mesh {

/// The closed surface of a solid that was made of `source`, in roughly that many triangles of even
/// size. It has the source's joints and targets, and moves as the source does beneath it.
Mesh hull_of(const Solid& solid, const Mesh& source, size_t triangles);

}  // namespace kiln::mesh
