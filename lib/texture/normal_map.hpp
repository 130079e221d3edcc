#pragma once

#include "kiln/texture/mips.hpp"
#include "kiln/texture/normal_packing.hpp"

namespace kiln {

/// A stored normal map, and how to make unit vectors of it.
struct NormalSource {
  const Image& image;
  Packing packing = Packing::xyz;
  float strength = 1;
  bool flip_green = false;

  /// Whether alpha holds something besides the vectors.
  bool has_height() const;
};

/// Every level holds unit vectors. Height goes to alpha if `keep_height`.
Texture bake_normals(const NormalSource& source, Packing packing, bool keep_height,
                     const MipSettings& settings);

/// Perceptual roughness, level for level with `bake_normals`, widened by the bumps that each level
/// has lost. `roughness` is gray and may have any size.
Texture bake_roughness(const NormalSource& source, const Image& roughness,
                       const MipSettings& settings);

/// The surface in plain gray, lit from the upper left. Green is taken as OpenGL's.
Image light_normals(const NormalSource& source);

}  // namespace kiln
