#include "kiln/formats/volumes/atlas.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kiln/core/text.hpp"

namespace kiln {

std::optional<AtlasGrid> atlas_grid(std::array<int, 3> size, std::optional<int> columns) {
  std::optional<AtlasGrid> best;
  int least_side = max_atlas_side;
  for (int across = 1; across <= max_atlas_cells; ++across) {
    const int down = size[2] / across;
    const int side = std::max(across * size[0], down * size[1]);
    if (across * down != size[2] || down > max_atlas_cells || side > least_side ||
        across != columns.value_or(across))
      continue;
    best = {across, down};
    least_side = side;
  }
  return best;
}

std::string sizes_that_fit(std::array<int, 3> size) {
  const auto [width, height, depth] = size;
  std::vector<std::string> sizes;
  constexpr int deepest = 2048;
  for (const int step : {-1, 1}) {
    int other = depth + step;
    while (other > 1 && other <= deepest && !atlas_grid({width, height, other})) other += step;
    if (other >= 1 && other <= deepest)
      sizes.push_back(fmt::format("{}x{}x{}", width, height, other));
  }
  int cube = std::ranges::max(size);
  while (!atlas_grid({cube, cube, cube})) --cube;
  sizes.push_back(fmt::format("{0}x{0}x{0}", cube));
  return list_in_words(sizes);
}

Image make_atlas(const Texture::Level& slices, AtlasGrid grid) {
  const Image& first = slices.front();
  Image atlas(grid.columns * first.width(), grid.rows * first.height(), first.layout());
  for (int index = 0; index < std::ssize(slices); ++index) {
    const int left = index % grid.columns * first.width();
    const int top = index / grid.columns * first.height();
    for (int y = 0; y < first.height(); ++y)
      std::copy_n(slices[index].row(y), first.row_bytes(), atlas.texel(left, top + y));
  }
  return atlas;
}

}  // namespace kiln
