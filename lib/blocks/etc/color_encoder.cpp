#include "kiln/blocks/etc.hpp"
#include "kiln/blocks/etc/eac_encoder.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kiln/blocks/etc/color_encoder.cpp"
#include <hwy/foreach_target.h>

#include "kiln/blocks/etc/halves-inl.hpp"
#include "kiln/blocks/etc/planar-inl.hpp"
#include "kiln/blocks/etc/two_colors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace etc {
namespace {

struct Effort {
  HalvesEffort halves;
  TwoColorsEffort two_colors;
  float good_enough;  ///< A block with at most this squared error is not tried as T or H.
};

constexpr std::array<Effort, 3> efforts{{
    {{.tables = 2, .starts = 3}, {.splits = 1, .rounds = 0}, 1000},
    {{.tables = 4, .starts = 5, .polishes = 6, .least_gain = 50}, {.splits = 1, .rounds = 1}, 150},
    {{.tables = 8, .starts = 11, .polishes = 8}, {.splits = 2, .rounds = 3}, 0},
}};

Encoding encode_color(const Colors& texels, const Effort& effort) {
  Encoding best = encode_planar(texels);
  best.keep_better(encode_halves(texels, effort.halves));
  Floats error = best.error;
  for (const Rgb& texel : texels) error += dot(texel, texel);
  const Mask poor = error > splat(effort.good_enough);
  if (any(poor)) {
    Encoding two_colors = encode_two_colors(texels, effort.two_colors);
    replace(hn::Not(poor), splat(no_fit), two_colors.error);
    best.keep_better(two_colors);
  }
  return best;
}

}  // namespace
}  // namespace etc

void encode_etc2_colors(const Image& image, Quality quality, uint8_t* blocks) {
  const etc::Effort& effort = etc::efforts[static_cast<int>(quality)];
  const auto encode = [&](const etc::Colors& texels)
                          HWY_ATTR { return etc::encode_color(texels, effort); };
  if (image.layout().has_alpha()) {
    etc::encode_words<std::array<uint8_t, 4>, 3>(image, 0, blocks + 8, 16, encode);
  } else {
    etc::encode_words<std::array<uint8_t, 3>, 3>(image, 0, blocks, 8, encode);
  }
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HWY_EXPORT(encode_etc2_colors);

void encode_etc2_rgb(const Image& image, const BlockSettings& settings, std::span<uint8_t> blocks) {
  HWY_DYNAMIC_DISPATCH(encode_etc2_colors)(image, settings.quality, blocks.data());
}

void encode_etc2_rgba(const Image& image, const BlockSettings& settings,
                      std::span<uint8_t> blocks) {
  encode_eac_alpha(image, settings, blocks);
  HWY_DYNAMIC_DISPATCH(encode_etc2_colors)(image, settings.quality, blocks.data());
}

}  // namespace kiln
#endif
