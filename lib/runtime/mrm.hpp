#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

// Draws a mesh that has the glTF extension KILN_mrm. This file stands alone: copy it into an
// engine.
//
// Each frame: pick a Detail, morph and skin the level's `points`, fill the slots of every
// attribute, and draw the level's indices. All parts of a character take the same Detail.
namespace kiln::runtime {

struct Detail {
  uint32_t level = 0;
  float blend = 0;  ///< At 1 the level looks exactly like the next at 0.
};

/// As it lies in the extension's buffer view. Pair s of a level owns point s, its slot.
struct Geomorph {
  uint32_t start = 0;
  uint32_t end = 0;
};

/// `position` runs from 0, the source, to `levels` - 1.
inline Detail detail_at(float position, size_t levels) {
  if (!(position > 0) || levels < 2) return {};
  if (position >= static_cast<float>(levels - 1)) return {static_cast<uint32_t>(levels - 1), 0};
  return {static_cast<uint32_t>(position), position - std::floor(position)};
}

/// Full detail up to `nearest` and the least from `farthest` on, both positive. In between, each
/// doubling of the distance passes as many levels.
inline Detail detail_for_distance(float distance, float nearest, float farthest, size_t levels) {
  if (!(distance > nearest)) return {};
  const float share =
      distance < farthest ? std::log(distance / nearest) / std::log(farthest / nearest) : 1;
  return detail_at(share * static_cast<float>(levels - 1), levels);
}

/// The finest level that has at most `budget` triangles, or else the last. It blends towards the
/// next as the budget falls towards its own count, so a budget that slides causes no pop.
/// `triangles` has each level's count, summed over the parts.
inline Detail detail_for_budget(float budget, const uint32_t* triangles, size_t levels) {
  float finer = 0;
  for (uint32_t level = 0; level + 1 < levels; ++level) {
    // In a tiny mesh two levels can be the same, and only the later has anything to blend.
    if (triangles[level] == triangles[level + 1]) continue;
    const auto own = static_cast<float>(triangles[level]);
    if (finer == 0) finer = 2 * own - static_cast<float>(triangles[level + 1]);
    if (budget >= own) return {level, budget >= finer ? 0 : (finer - budget) / (finer - own)};
    finer = own;
  }
  return detail_at(static_cast<float>(levels), levels);
}

/// Blends one attribute of `components` floats, whose values are `stride` floats apart. This form
/// is exact at 0 and at 1, which start + (end - start) * blend is not.
inline void fill_slots(float* values, size_t components, size_t stride, const Geomorph* pairs,
                       size_t pair_count, float blend) {
  for (size_t slot = 0; slot < pair_count; ++slot) {
    const float* start = values + pairs[slot].start * stride;
    const float* end = values + pairs[slot].end * stride;
    for (size_t i = 0; i < components; ++i) {
      values[slot * stride + i] = (1 - blend) * start[i] + blend * end[i];
    }
  }
}

/// For the slots of normals and tangents, unless the shader does it.
inline void renormalize(float* values, size_t stride, size_t count) {
  for (float* value = values; count > 0; value += stride, --count) {
    const float size = std::sqrt(value[0] * value[0] + value[1] * value[1] + value[2] * value[2]);
    for (int i = 0; i < 3 && size > 0; ++i) value[i] /= size;
  }
}

}  // namespace kiln::runtime
