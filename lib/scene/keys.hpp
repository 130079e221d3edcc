#pragma once

#include "kiln/scene/clip.hpp"

namespace kiln::scene {

/// Adds a key at a `time` before the first key or after the last, which changes no value.
void hold(Channel& channel, float time);

/// Whether two channels of one property have the same value at all times, but for rounding.
bool move_alike(const Channel& a, const Channel& b);

/// The times of all keys, and more between those that are over a 30th of a second apart.
std::vector<float> sample_times(const Clip& clip);

}  // namespace kiln::scene
