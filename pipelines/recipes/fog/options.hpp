#pragma once

#include "kiln/fog/volume.hpp"
#include "kiln/pipelines/recipe/option_values.hpp"
#include "kiln/runtime/fog.hpp"

// The options that say what the fog looks like.
namespace kiln::fog {

struct Look {
  Int3 size{};
  NoiseSettings noise;
  Shaping shaping;
  Placement placement;
};

OptionList look_options();

/// An option that is given beats the preset.
Look look_of(const OptionValues& options);

}  // namespace kiln::fog
