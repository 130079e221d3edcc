#pragma once

#include "kiln/scene/clip.hpp"

namespace kiln::ship {

/// The cheapest channel to store whose values stay within `allowance` of these: in units of length,
/// radians, scale or weight. It has some of their keys, rounded. One that holds still has one key.
scene::Channel thin_channel(const scene::Channel& source, float allowance);

/// Whether the channel never strays farther than that from `value`.
bool stays_near(const scene::Channel& channel, std::span<const float> value, float allowance);

}  // namespace kiln::ship
