#pragma once

#include <array>
#include <optional>
#include <string>

#include "kiln/core/texture.hpp"

// A volume as one picture, the way that Godot, Unity and Unreal import it: slices run left to
// right, then downwards. Godot would take a spare cell for a slice, so the grid has none.
namespace kiln {

struct AtlasGrid {
  int columns = 1;
  int rows = 1;
};

inline constexpr int max_atlas_side = 16384;
inline constexpr int max_atlas_cells = 256;  ///< Across, and down.

/// The grid within the limits that gives the squarest picture; or the one with `columns`.
std::optional<AtlasGrid> atlas_grid(std::array<int, 3> size, std::optional<int> columns = {});

/// For a size that has no grid: the nearest ones that do, in words.
std::string sizes_that_fit(std::array<int, 3> size);

Image make_atlas(const Texture::Level& slices, AtlasGrid grid);

}  // namespace kiln
