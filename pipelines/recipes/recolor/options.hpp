#pragma once

#include "kiln/pipelines/recipe/option_values.hpp"
#include "kiln/recolor/palette.hpp"

namespace kiln::recolor {

/// One `--zone`.
struct GivenZone {
  Path mask;
  MaskReading reading;
  ZoneColor color;
};

extern const Option<GivenZone> zone_option;
extern const Option<Path> palette_option;
extern const Option<Path> masks_option;
extern const Option<int> max_variants_option;
extern const Option<int> png_level_option;

// What the expansion finds for a palette.
extern const Option<Path> found_masks;
extern const Option<std::string> missing_folders;  ///< As --masks or the palette spells them.

}  // namespace kiln::recolor
