#pragma once

#include "kiln/pipelines/recipe/expansion.hpp"
#include "kiln/recolor/palette.hpp"

// Which masks a texture has, and so which files it gives.
namespace kiln::recolor {

/// The zones that one job recolours. `--zone` makes a palette of one variant.
struct Variants {
  Palette palette;
  std::vector<Path> masks;  ///< One for each zone.
};

/// Throws if the palette is wrong or gives too many.
Variants read_variants(Bake& bake);

Path variant_path(const Job& job, const Palette& palette, size_t variant);

/// Finds each texture's masks, names its outputs, and drops the jobs of masks among the inputs. A
/// palette that cannot be read is left for the bake to report.
void expand(Expansion& expansion);

}  // namespace kiln::recolor
