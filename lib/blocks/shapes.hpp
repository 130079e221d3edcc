#pragma once

#include <string_view>

#include "kiln/blocks/lines.hpp"

namespace kiln {

/// A way to split a block's texels into subsets, each with a line of its own.
struct BlockShape {
  /// From a letter for each texel: a, b or c for its subset, and a capital for a subset's anchor.
  constexpr explicit BlockShape(std::string_view letters) {
    for (int subset = 0, next = 0; subset < 3; ++subset) {
      for (uint8_t i = 0; i < 16; ++i) {
        if (letters[i] == 'A' + subset) {
          anchors[subset] = i;
        } else if (letters[i] != 'a' + subset) {
          continue;
        }
        subset_of[i] = subset;
        masks[subset] |= 1 << i;
        places[i] = next - starts[subset];
        by_subset[next++] = i;
        subset_count = subset + 1;
      }
      starts[subset + 1] = next;
    }
  }

  /// In reading order.
  std::span<const uint8_t> texels(int subset) const {
    return {by_subset.data() + starts[subset], by_subset.data() + starts[subset + 1]};
  }

  uint8_t subset_count = 0;
  Tile<uint8_t> subset_of{};
  Tile<uint8_t> places{};            ///< Of each texel among those of its subset.
  std::array<uint8_t, 3> anchors{};  ///< The texels whose levels lose their top bit.
  std::array<uint16_t, 3> masks{};   ///< A bit for each texel of a subset.
  Tile<uint8_t> by_subset{};
  std::array<uint8_t, 4> starts{};  ///< Of the subsets in `by_subset`.
};

/// BC7's shapes of 1, 2 or 3 subsets. BC6H has the first 32 of two.
std::span<const BlockShape> bptc_shapes(int subsets);

}  // namespace kiln
