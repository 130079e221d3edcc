#include "kiln/texture/specular.hpp"

#include <algorithm>

#include "kiln/core/convert.hpp"
#include "kiln/core/rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kiln/texture/specular.cpp"
#include <hwy/foreach_target.h>

#include "kiln/core/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

/// `colors` holds gray, RG or RGB.
Floats specular_at(ConstRow colors, int x, const SpecularGuess& guess) {
  const Floats r = load(colors[0] + x);
  const Floats g = colors.channels > 1 ? load(colors[1] + x) : r;
  const Floats b = colors.channels > 2 ? load(colors[2] + x) : hn::Min(r, g);
  // Luma is written around green so that gray gives exactly itself.
  const Floats brightness = guess.brightness == Brightness::max
                                ? hn::Max(r, hn::Max(g, b))
                                : g + (r - g) * splat(0.2126F) + (b - g) * splat(0.0722F);
  const Floats s = hn::Max(brightness * splat(guess.scale) - splat(guess.offset), splat(0));
  // Decimal settings put some bytes exactly on the cut-off, or halfway between two results. This
  // is more than float rounding and less than a 16-bit step, so it decides them as exact sums do.
  const Floats slack = splat(2e-7F);
  const Floats kept = hn::IfThenElseZero(s + slack >= splat(guess.cutoff), s);
  const Floats result = kept * splat(guess.strength) + splat(guess.floor);
  return saturate(hn::IfThenElseZero(result > slack, result + slack));
}

}  // namespace

void colors_to_specular(Row colors, const SpecularGuess& guess) {
  for (int x = 0; x < colors.width; x += lanes())
    store(specular_at(colors, x, guess), colors[0] + x);
}

void colors_to_diffuse(Row colors, const SpecularGuess& guess) {
  for (int x = 0; x < colors.width; x += lanes()) {
    const Floats diffuse = splat(1) - specular_at(colors, x, guess);
    for (int c = 0; c < colors.channels; ++c) store(load(colors[c] + x) * diffuse, colors[c] + x);
  }
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HWY_EXPORT(colors_to_specular);
HWY_EXPORT(colors_to_diffuse);

Image guess_specular(const Image& albedo, const SpecularGuess& guess, std::optional<float> gloss,
                     Sample sample) {
  const Layout layout{gloss ? Channels::gray_alpha : Channels::gray, sample, Content::data,
                      Alpha::data};
  return generate_image(albedo.width(), albedo.height(), layout, [&](int y, Row row) {
    load_row(albedo, y, row);
    HWY_DYNAMIC_DISPATCH(colors_to_specular)(row.slice(0, albedo.layout().color_count()), guess);
    if (gloss) std::fill_n(row[1], row.width, *gloss);
  });
}

Image remove_specular(const Image& albedo, const SpecularGuess& guess) {
  return generate_image(albedo.width(), albedo.height(), albedo.layout(), [&](int y, Row row) {
    load_row(albedo, y, row);
    HWY_DYNAMIC_DISPATCH(colors_to_diffuse)(row.slice(0, albedo.layout().color_count()), guess);
  });
}

}  // namespace kiln
#endif
