#pragma once

#include "kiln/pipelines/recipe/option.hpp"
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

}  // namespace kiln::recolor
