#include "kiln/blocks/uastc/hints.hpp"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kiln/blocks/uastc/hints.cpp"
#include <hwy/foreach_target.h>

#include "kiln/blocks/etc/eac-inl.hpp"
#include "kiln/blocks/uastc/etc1_hints-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace etc {
namespace {

struct Texels {
  Colors colors;
  Values alphas;
};

Texels across_lanes(const PerLane<Tile<Rgba8>>& tiles) {
  Texels texels;
  Tile<PerLane<int32_t>> words;
  for (int lane = 0; lane < lane_count; ++lane) {
    for (int i = 0; i < 16; ++i) words[i][lane] = std::bit_cast<int32_t>(tiles[lane][i]);
  }
  for (int i = 0; i < 16; ++i) {
    for (int c = 0; c < 4; ++c) {
      const Ints value =
          hn::ShiftRightSame(hn::LoadU(ints, words[i].data()), 8 * c) & hn::Set(ints, 255);
      (c < 3 ? texels.colors[i][c] : texels.alphas[i]) = hn::ConvertTo(floats, value);
    }
  }
  return texels;
}

/// The multiplier over the table. A transcoder puts the base where the table centres on the range.
Floats search_alpha_hint(const Values& alphas, const AlphaLimits& limits) {
  const Span range = span_of(alphas);
  const Floats extent = range.high - range.low;
  const Span needed = needed_span(range, limits);
  Floats best = splat(kiln::uastc::Hints().alpha);
  if (!any(extent > splat(0))) return best;
  Floats least = hn::IfThenElseZero(extent > splat(0), splat(no_fit));
  for (int table = 0; table < 16; ++table) {
    const auto top = static_cast<float>(eac_modifiers[table][3]);
    const Floats base =
        hn::Floor(range.low + extent * splat((top + 1) / (2 * top + 1)) + splat(0.5F));
    const Floats first = hn::Floor(extent * splat(1 / (2 * top + 1)) + splat(0.25F));
    for (const float up : {0.0F, 1.0F}) {
      const Floats multiplier = hn::Clamp(first + splat(up), splat(1), splat(15));
      const EacLevels levels(table, multiplier);
      const Mask short_of =
          hn::Or(base + levels.lowest() > needed.low, base + levels.highest() < needed.high);
      const Floats error =
          levels.error(alphas, base, 255) + hn::IfThenElseZero(short_of, splat(1e6F));
      replace(error < least, multiplier * splat(16) + splat(static_cast<float>(table)), best);
      least = hn::Min(least, error);
    }
  }
  return best;
}

PerLane<int32_t> each_lane(Floats values) {
  PerLane<int32_t> each;
  hn::StoreU(whole(values), ints, each.data());
  return each;
}

}  // namespace
}  // namespace etc

void choose_uastc_hints(std::span<const Tile<Rgba8>* const> tiles, Quality quality,
                        const AlphaLimits& limits, std::span<uastc::Block> blocks) {
  constexpr std::array<etc::HintEffort, 3> efforts{{{2, 0}, {4, 2}, {5, 8}}};
  for (size_t first = 0; first < blocks.size(); first += lane_count) {
    const size_t count = std::min<size_t>(lane_count, blocks.size() - first);
    PerLane<Tile<Rgba8>> sources{};
    PerLane<Tile<Rgba8>> decodes{};
    PerLane<float> has_bias{};
    for (size_t lane = 0; lane < count; ++lane) {
      sources[lane] = *tiles[first + lane];
      decodes[lane] = texels_of(blocks[first + lane]);
      has_bias[lane] = uastc::modes[blocks[first + lane].mode].has_all_hints() ? 1 : 0;
    }
    const etc::Texels decoded = etc::across_lanes(decodes);
    const etc::Etc1Hints color = etc::search_etc1_hints(
        etc::across_lanes(sources).colors, decoded.colors, load(has_bias.data()) > splat(0),
        efforts[static_cast<int>(quality)]);
    const Floats alpha = etc::search_alpha_hint(decoded.alphas, limits);

    std::array<PerLane<int32_t>, 6> fields;
    const std::array vectors{color.flipped,
                             color.differential,
                             color.tables[0],
                             color.tables[1],
                             hn::ConvertTo(floats, color.bias_word & hn::Set(ints, 31)),
                             alpha};
    for (size_t i = 0; i < fields.size(); ++i) fields[i] = etc::each_lane(vectors[i]);
    for (size_t lane = 0; lane < count; ++lane) {
      const auto field = [&](int i) { return static_cast<uint8_t>(fields[i][lane]); };
      blocks[first + lane].hints = {
          field(0) != 0, field(1) != 0, {field(2), field(3)}, field(4), field(5)};
    }
  }
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HWY_EXPORT(choose_uastc_hints);

void uastc::choose_hints(std::span<const Tile<Rgba8>* const> tiles, Quality quality,
                         const AlphaLimits& limits, std::span<Block> blocks) {
  HWY_DYNAMIC_DISPATCH(choose_uastc_hints)(tiles, quality, limits, blocks);
}

uastc::Block uastc::solid_block(Rgba8 color) {
  Block block{.ends = {{{color}}}};
  int least = std::numeric_limits<int>::max();
  for (int choice = 0; choice < 64 && least > 0; ++choice) {
    Hints hints{.differential = choice < 32,
                .tables = {static_cast<uint8_t>(choice / 4 % 8)},
                .selector = static_cast<uint8_t>(choice % 4)};
    const float small = etc::small_steps[hints.tables[0]];
    const float large = etc::large_steps[hints.tables[0]];
    const auto step = static_cast<int>(std::array{-large, -small, small, large}[hints.selector]);
    const int top = hints.differential ? 31 : 15;
    int error = 0;
    for (int c = 0; c < 3; ++c) {
      const int code = (std::clamp(color[c] - step, 0, 255) * top + 127) / 255;
      const int miss =
          std::clamp((hints.differential ? code * 33 / 4 : code * 17) + step, 0, 255) - color[c];
      hints.base[c] = code;
      error += miss * miss;
    }
    if (error < least) block.hints = hints;
    least = std::min(least, error);
  }
  return block;
}

}  // namespace kiln
#endif
