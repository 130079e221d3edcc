#pragma once

#include <optional>

#include "kiln/core/image.hpp"

namespace kiln {

/// How bright a texel counts as: its largest channel, or its Rec. 709 luma.
enum class Brightness { max, luma };

/// s = max(0, scale * brightness - offset), or 0 if under `cutoff`; then s * strength + floor.
/// It works on stored values, as the shader did that the guess comes from (Daemon, PR 1243).
struct SpecularGuess {
  float scale = 0.3F;
  float offset = 0.05F;
  float cutoff = 0;
  float strength = 1;
  float floor = 0;
  Brightness brightness = Brightness::max;
};

/// A gray image of data, with `gloss` as its alpha if given.
Image guess_specular(const Image& albedo, const SpecularGuess& guess, std::optional<float> gloss,
                     Sample sample);

/// albedo * (1 - s), on stored values: the diffuse part gives up the share that is now reflected.
Image remove_specular(const Image& albedo, const SpecularGuess& guess);

}  // namespace kiln
