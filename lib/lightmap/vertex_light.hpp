#pragma once

#include <span>

#include "kiln/core/image.hpp"
#include "kiln/lightmap/mesh.hpp"

// Moves a lightmap into vertex colours, for viewers that know no lightmaps.
namespace kiln::lightmap {

struct SurfaceToCut {
  Surface* surface = nullptr;
  /// Its page, as float RGB in display values. Without one it is cut only where its neighbours are.
  const Image* light = nullptr;
  float brightness = 1;  ///< Of its texture, by which an error in its light shows.
};

struct CutSettings {
  /// A triangle is halved while its squared errors on the screen, summed over its luxels, pass
  /// this.
  float tolerance = 0.005F;
  /// Past this many, the triangles that err least stay whole.
  size_t most_triangles = 1 << 21;
};

/// Cuts triangles until light that is interpolated between their corners follows the pages, and
/// sets the `light` of those corners. An edge is cut in all surfaces that have it, so no crack
/// opens.
void cut_for_light(std::span<const SurfaceToCut> surfaces, const CutSettings& settings);

}  // namespace kiln::lightmap
