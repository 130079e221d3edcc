#pragma once

#include "kiln/multipass/blending.hpp"
#include "kiln/scene/material.hpp"

namespace kiln::multipass {

/// How the stages use the vertices' alpha.
enum class Fading {
  none,
  in,       ///< They are opaque where it is 1, and gone where it is 0.
  out,      ///< The reverse.
  terrain,  ///< They are one opaque surface where it is 0, and another where it is 1.
};

Fading fading_of(std::span<const Stage> stages);

/// A surface as glTF can draw it.
struct Flat {
  Image color;  ///< In `stage_layout`.
  /// If `color` is just one of the images, that one. Otherwise -1.
  int source = -1;
  /// What is added whatever the light, in the same layout. Empty unless it `is_lit` too.
  Image glow;
  bool is_lit = false;
  scene::AlphaMode alpha_mode = scene::AlphaMode::opaque;
  float alpha_cutoff = 0.5F;
  UvMap uvs = same_uvs;  ///< From the surface's own to those of both images.
  bool clamps = false;
};

/// Draws all stages into one tile of the stage that matters most. Another stage that repeats at a
/// rate of its own takes the nearest whole one. `images` are in `stage_layout`.
Flat flatten(std::span<const Stage> stages, std::span<const Image> images, float vertex_alpha);

/// The glow as a layer to blend over the lit colour, for materials that can have no emission.
Image glow_overlay(const Flat& flat);

/// Brightens the image by as much as leaves it unclipped, up to `most`, and returns that factor.
/// Light that is divided by it then fits into a vertex colour, even where it brightens.
float make_headroom(Image& image, float most);

}  // namespace kiln::multipass
