#pragma once

#include "kiln/ibl/sphere.hpp"

// Engines do not agree on which way a skybox's front lies, nor on how its top and bottom are
// turned.
namespace kiln {

struct SkyboxFit {
  bool swaps_front_and_back = false;
  int top_turns = 0;  ///< Quarters, clockwise.
  int bottom_turns = 0;
};

/// That of Quake and its heirs, whose faces are called rt, lf, up, dn, ft and bk.
inline constexpr SkyboxFit quake_skybox{true, 3, 1};

/// Swaps +Z with -Z and turns +Y and -Y as `usual` says, unless another way makes the seams clearly
/// smoother.
SkyboxFit fit_skybox(Environment& cube, const SkyboxFit& usual);

}  // namespace kiln
