#pragma once

#include <span>
#include <vector>

#include "kiln/texture/mips.hpp"

namespace kiln::lightmap {

/// The sizes that a page may have.
struct PageRule {
  int max_side = 2048;
  int multiple = 4;
  bool power_of_two = false;  ///< Instead of `multiple`.

  /// The shortest side allowed that is at least `length`.
  int side_for(int length) const;
  int longest_side() const;
};

struct Place {
  int page = 0;
  int x = 0;
  int y = 0;
};

struct Packing {
  std::vector<Size> pages;
  std::vector<Place> places;  ///< One for each rectangle.
};

/// Packs rectangles, unrotated, on few and small pages. None may exceed `rule.longest_side()`. If
/// all their sides are multiples of some number, so are all places.
Packing pack_rectangles(std::span<const Size> sizes, const PageRule& rule);

}  // namespace kiln::lightmap
