#pragma once

#include <span>

#include "kiln/texture/mips.hpp"

// Several maps in the channels of one image, as in the ORM of occlusion, roughness and metal.
namespace kiln {

inline constexpr int alpha_index = 3;

/// What one channel is to hold. Channels count from R (0) to A (3), and gray is R, G and B.
struct ChannelFill {
  int to = 0;
  const Image* image = nullptr;  ///< Without one, `value` fills the channel.
  int from = 0;
  bool invert = false;
  float value = 0;
};

/// Whether one is the other at another resolution, but for the rounding of its sides.
bool have_same_shape(Size a, Size b);

/// `base` as RGB or RGBA, with stored values copied into some channels. The result has the greatest
/// width, height and precision among the images, and smaller ones are enlarged bilinearly.
Image fill_channels(const Image& base, std::span<const ChannelFill> fills, Sampling sampling);

/// Multiplies colour by alpha, in linear light if it is sRGB, and rounds to `sample`.
Image premultiplied(const Image& image, Sample sample);

}  // namespace kiln
