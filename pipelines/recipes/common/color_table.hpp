#pragma once

#include <optional>

#include "kiln/formats/images/indexed.hpp"
#include "kiln/pipelines/recipe/recipe.hpp"

namespace kiln {

extern const Option<Path> color_table_option;

/// The colours of the texture at `path`: its own, else those of `--color-table`, else the game's,
/// from the nearest folder or archive around it that has them.
std::optional<ColorTable> find_colors(Bake& bake, const Path& path, const IndexedImage& image);

/// The same, but it throws if there are none.
ColorTable require_colors(Bake& bake, const Path& path, const IndexedImage& image);

/// Where a game keeps its colours.
std::string_view color_table_name(IndexedImage::Game game);

}  // namespace kiln
