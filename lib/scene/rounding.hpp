#pragma once

#include <algorithm>
#include <cmath>
#include <span>

// Steps that are powers of two. Their multiples are exact floats, so a rounded value can stay a
// float, and it lies on every finer grid too.
namespace kiln::scene {

/// Of the rotations of instances, as `Channel::step` has it.
inline constexpr float instance_rotation_step = 0x1p-12F;

/// The largest step that is at most `size`, within what a file can store.
inline float step_below(float size) {
  return std::ldexp(1.0F, std::ilogb(std::clamp(size, 0x1p-100F, 0x1p100F)));
}

/// The nearest multiple of `step` that has at most 22 significant bits. `step` may be 0.
inline float round_to(float value, float step) {
  if (std::abs(value) >= step * 0x1p22F) step = step_below(std::abs(value) * 0x1p-21F);
  return std::rint(value / step) * step + 0.0F;
}

/// The largest step, up to 1, of which all values are multiples.
inline float common_step(std::span<const float> values) {
  float step = 1;
  for (const float value : values) {
    while (step > 0x1p-100F && std::fmod(value, step) != 0) step /= 2;
  }
  return step;
}

}  // namespace kiln::scene
