#pragma once

#include "kiln/scene/paint.hpp"

namespace kiln::test {

/// Between two models, drawn unlit and without perspective from four sides, at 256 pixels along the
/// first one's longest side.
struct PictureError {
  /// Of the pixels that both cover, the share where a channel differs by over 0.15, at a gamma
  /// of 2.
  double miscolored = 0;
  double overlap = 0;  ///< The outlines' intersection over their union.
  double lost = 0;  ///< The share of the first's outline that is over 10 pixels from the other's.
};

/// Meshes as `posed_meshes` gives them.
struct Painted {
  std::vector<scene::Mesh> meshes;
  scene::Paints paints;
};

PictureError picture_error(const Painted& source, const Painted& other);

}  // namespace kiln::test
