#pragma once

#include "kiln/core/image.hpp"

// Made-up surfaces that tile, at any size.
namespace kiln::samples {

Image brick_albedo(int size);
/// With OpenGL's green, and height in alpha.
Image brick_normals(int size);
/// Gray, as is `dirt`.
Image brick_roughness(int size);
Image dirt(int size);
/// White on the bricks, or on the mortar between them.
Image brick_mask(int size);
Image mortar_mask(int size);
/// Thin wires on nothing, for alpha testing.
Image fence(int size);

}  // namespace kiln::samples
