#pragma once

#include "kiln/core/image.hpp"
#include "kiln/scene/scene.hpp"

namespace kiln::scene {

struct View {
  mat4 eye{1};                 ///< From a camera's space to the scene's.
  float field_of_view = 1.3F;  ///< From bottom to top, in radians.
  int width = 640;
  int height = 400;
};

/// The scene at rest, much as a plain viewer draws it, but with its lightmaps, and with a lamp at
/// the eye for what has none. `pictures` holds each picture in 8-bit RGBA, or nothing for white.
Image draw_view(const Scene& model, const View& view, std::span<const Image> pictures);

}  // namespace kiln::scene
