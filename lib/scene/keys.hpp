#pragma once

#include "kiln/scene/clip.hpp"
#include "kiln/scene/transform.hpp"

namespace kiln::scene {

/// The numbers that a channel of this property sets, which is not `weights`.
std::span<float> values_of(Transform& transform, Property property);

/// The value at `share` of the way between two linear keys.
void blend(Property property, std::span<const float> from, std::span<const float> to, float share,
           std::span<float> result);

/// Adds a key at a `time` before the first key or after the last, which changes no value.
void hold(Channel& channel, float time);

/// Whether two channels of one property have the same value at all times, but for rounding.
bool move_alike(const Channel& a, const Channel& b);

/// The times of all keys, and more between those that are over a 30th of a second apart.
std::vector<float> sample_times(const Clip& clip);

}  // namespace kiln::scene
