#include "kiln/lightmap/packing.hpp"

#include <stb_rect_pack.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "kiln/core/error.hpp"

namespace kiln::lightmap {
namespace {

/// Rectangles of one size that wait for a place. When one does not fit a page, the rest need not
/// be tried, which keeps the time linear however many pages there are.
struct Pile {
  Size size;
  std::vector<size_t> rectangles;  ///< Taken from the back.
};

std::vector<Pile> tallest_first(std::span<const Size> sizes) {
  std::map<std::pair<int, int>, std::vector<size_t>, std::greater<>> by_size;
  for (size_t i = sizes.size(); i-- > 0;) by_size[{sizes[i].height, sizes[i].width}].push_back(i);
  std::vector<Pile> piles;
  piles.reserve(by_size.size());
  for (auto& [size, rectangles] : by_size) {
    piles.push_back({{size.second, size.first}, std::move(rectangles)});
  }
  return piles;
}

struct FilledPage {
  struct Item {
    size_t pile;
    int x;
    int y;
  };
  Size size;
  std::vector<Item> items;
  bool holds_all = true;

  /// Less is better: the area, and then the longer side.
  std::pair<int64_t, int> cost() const {
    return {int64_t{size.width} * size.height, std::max(size.width, size.height)};
  }
};

/// Fills a skyline of this width from the top, and trims the page to what is used.
FilledPage fill_page(std::span<const Pile> piles, int width, const PageRule& rule) {
  std::vector<stbrp_node> nodes(width);
  stbrp_context skyline{};
  stbrp_init_target(&skyline, width, rule.longest_side(), nodes.data(), width);
  FilledPage page;
  Size used;
  for (size_t pile = 0; pile < piles.size(); ++pile) {
    for (size_t i = 0; i < piles[pile].rectangles.size(); ++i) {
      // One at a time, since the library's own sort is not stable.
      stbrp_rect rect{.w = piles[pile].size.width, .h = piles[pile].size.height};
      if (stbrp_pack_rects(&skyline, &rect, 1) == 0) {
        page.holds_all = false;
        break;
      }
      page.items.push_back({pile, rect.x, rect.y});
      used = {std::max(used.width, rect.x + rect.w), std::max(used.height, rect.y + rect.h)};
    }
  }
  page.size = {rule.side_for(used.width), rule.side_for(used.height)};
  return page;
}

/// Widths around that of a square which could hold everything. A few rectangles fit some widths
/// far better than others, and get many tries; thousands fit any.
std::set<int> widths_to_try(std::span<const Pile> piles, const PageRule& rule) {
  double area = 0;
  size_t count = 0;
  int widest = 0;
  for (const auto& [size, rectangles] : piles) {
    area += static_cast<double>(rectangles.size()) * size.width * size.height;
    count += rectangles.size();
    widest = std::max(widest, size.width);
  }
  const double square_side = std::sqrt(area);
  if (square_side > rule.longest_side()) return {};
  const size_t tries = std::clamp<size_t>(8192 / count, rule.power_of_two ? 3 : 1, 32);
  std::set<int> widths;
  for (size_t i = 0; i < tries; ++i) {
    const double stretch =
        std::exp2((2 * static_cast<double>(i) + 1) / static_cast<double>(tries) - 1);
    const int width = std::max(widest, static_cast<int>(square_side * stretch));
    widths.insert(std::min(rule.side_for(width), rule.longest_side()));
  }
  return widths;
}

/// The smallest page found that holds all that is left, or else a full one.
FilledPage next_page(std::span<const Pile> piles, const PageRule& rule) {
  std::optional<FilledPage> best;
  for (const int width : widths_to_try(piles, rule)) {
    FilledPage page = fill_page(piles, width, rule);
    if (page.holds_all && (!best || page.cost() < best->cost())) best = std::move(page);
  }
  return best ? std::move(*best) : fill_page(piles, rule.longest_side(), rule);
}

}  // namespace

int PageRule::side_for(int length) const {
  if (!power_of_two) return round_up(length, multiple);
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(length, 4))));
}

int PageRule::longest_side() const {
  if (!power_of_two) return max_side / multiple * multiple;
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(max_side)));
}

Packing pack_rectangles(std::span<const Size> sizes, const PageRule& rule) {
  Packing packing{.places = std::vector<Place>(sizes.size())};
  for (std::vector<Pile> piles = tallest_first(sizes); !piles.empty();) {
    const FilledPage page = next_page(piles, rule);
    if (page.items.empty()) fail(ErrorKind::internal, "a rectangle is larger than a page");
    for (const auto& [pile, x, y] : page.items) {
      std::vector<size_t>& rectangles = piles[pile].rectangles;
      packing.places[rectangles.back()] = {static_cast<int>(packing.pages.size()), x, y};
      rectangles.pop_back();
    }
    packing.pages.push_back(page.size);
    std::erase_if(piles, [](const Pile& pile) { return pile.rectangles.empty(); });
  }
  return packing;
}

}  // namespace kiln::lightmap
