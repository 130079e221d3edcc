#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

// Draws a mesh that has the glTF extension KILN_mrm. This file stands alone: copy it into an
// engine.
//
// Each frame: pick a Detail, morph and skin the level's `ranges`, fill the slots of every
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

/// A run of points that a level uses. A level without `ranges` has one: {slots, points - slots}.
struct Range {
  uint32_t first = 0;
  uint32_t count = 0;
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

/// Calls `visit(point)`, rising.
template <class Visit>
void for_each_point(const Range* ranges, size_t range_count, Visit visit) {
  for (size_t i = 0; i < range_count; ++i) {
    const size_t end = size_t{ranges[i].first} + ranges[i].count;
    for (size_t point = ranges[i].first; point < end; ++point) visit(point);
  }
}

/// A morph target's offsets to one attribute, and how much of them to add.
struct Morph {
  const float* offsets = nullptr;
  float weight = 0;
};

/// Starts a frame's positions or normals from those at rest. All have three floats to a point.
inline void morph_points(float* values, const float* rest, const Morph* morphs, size_t morph_count,
                         const Range* ranges, size_t range_count) {
  for (const Range* range = ranges; range != ranges + range_count; ++range) {
    const size_t first = size_t{3} * range->first;
    const size_t end = first + size_t{3} * range->count;
    for (size_t i = first; i < end; ++i) values[i] = rest[i];
    for (size_t target = 0; target < morph_count; ++target) {
      const Morph morph = morphs[target];
      if (morph.weight == 0) continue;
      for (size_t i = first; i < end; ++i) values[i] += morph.weight * morph.offsets[i];
    }
  }
}

struct Skin {
  const uint16_t* joints = nullptr;  ///< `influences` to a point, and so are the weights.
  const float* weights = nullptr;
  size_t influences = 4;
  /// Each joint's global matrix times its inverse bind matrix: 16 floats, column by column.
  const float* matrices = nullptr;
};

/// Skins in place, after `morph_points`. `normals` may be null, and are not renormalised.
inline void skin_points(float* positions, float* normals, const Skin& skin, const Range* ranges,
                        size_t range_count) {
  for_each_point(ranges, range_count, [&](size_t point) {
    std::array<float, 16> matrix{};
    for (size_t at = point * skin.influences; at < (point + 1) * skin.influences; ++at) {
      const float* joint = skin.matrices + size_t{16} * skin.joints[at];
      for (int i = 0; i < 16; ++i) matrix[i] += skin.weights[at] * joint[i];
    }
    const auto apply = [&](float* value, float w) {
      const float x = value[0];
      const float y = value[1];
      const float z = value[2];
      for (int i = 0; i < 3; ++i) {
        value[i] = matrix[i] * x + matrix[4 + i] * y + matrix[8 + i] * z + matrix[12 + i] * w;
      }
    };
    apply(positions + 3 * point, 1);
    if (normals != nullptr) apply(normals + 3 * point, 0);
  });
}

/// What a corner that indexes `index` in one level indexes in the next. Each list of pairs rises by
/// its starts.
inline uint32_t next_index(uint32_t index, const Geomorph* pairs, size_t pair_count,
                           const Geomorph* next_pairs, size_t next_pair_count) {
  const uint32_t point = index < pair_count ? pairs[index].end : index;
  const Geomorph* end = next_pairs + next_pair_count;
  const Geomorph* pair = std::partition_point(
      next_pairs, end, [point](const Geomorph& each) { return each.start < point; });
  return pair != end && pair->start == point ? static_cast<uint32_t>(pair - next_pairs) : point;
}

/// Version 2 of the extension stores only level 0's triangles. This turns those of `level` into the
/// next level's, in place, and returns their number. `last_levels` has a byte for each triangle,
/// and shrinks with them.
inline size_t derive_next_level(uint32_t* indices, uint8_t* last_levels, size_t triangle_count,
                                uint32_t level, const Geomorph* pairs, size_t pair_count,
                                const Geomorph* next_pairs, size_t next_pair_count) {
  size_t kept = 0;
  for (size_t triangle = 0; triangle < triangle_count; ++triangle) {
    if (last_levels[triangle] <= level) continue;
    for (size_t corner = 0; corner < 3; ++corner) {
      indices[3 * kept + corner] = next_index(indices[3 * triangle + corner], pairs, pair_count,
                                              next_pairs, next_pair_count);
    }
    last_levels[kept++] = last_levels[triangle];
  }
  return kept;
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
