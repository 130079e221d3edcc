#include "kiln/blocks/etc/eac_encoder.hpp"

#include <limits>

#include "kiln/blocks/alpha_limits.hpp"
#include "kiln/blocks/etc.hpp"
#include "kiln/blocks/etc/format.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kiln/blocks/etc/eac_encoder.cpp"
#include <hwy/foreach_target.h>

#include "kiln/blocks/etc/eac-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace etc {
namespace {

struct Effort {
  int multipliers;  ///< Tried for each table, around the one that spans the block.
  int starts;       ///< Bases tried for each of those.
  int finalists;    ///< Tables whose neighbouring bases are then measured.
  int reach;        ///< How far those neighbours go.
};

constexpr std::array<Effort, 3> efforts{{{1, 1, 1, 0}, {2, 2, 3, 1}, {3, 7, 6, 2}}};

/// Each table is tried from a few starts, with one step of Lloyd's iteration for the base.
class Search {
 public:
  Search(const Values& values, const EacScale& scale, const AlphaLimits& limits)
      : values_(values),
        scale_(scale),
        range_(span_of(values)),
        needed_(needed_span(range_, limits)) {}

  EacRamp run(const Effort& effort) const {
    if (!any(range_.low < range_.high)) return flat_ramp();
    std::array<Ints, efforts.back().finalists> finalists;
    for (Ints& key : finalists) key = hn::Set(ints, std::numeric_limits<int32_t>::max());

    for (int table = 0; table < 16; ++table) {
      Ints key = rank_table(table, effort);
      for (int i = 0; i < effort.finalists; ++i) {
        const Ints worse = hn::Max(key, finalists[i]);
        finalists[i] = hn::Min(key, finalists[i]);
        key = worse;
      }
    }
    EacRamp best{};
    Floats least = splat(no_fit);
    for (int i = 0; i < effort.finalists; ++i) {
      const EacRamp start = EacRamp::from_bits(finalists[i]);
      const EacLevels levels(start.table, scale_.step(start.multiplier));
      for (int move = -effort.reach; move <= effort.reach; ++move) {
        EacRamp ramp = start;
        ramp.base = allowed_base(start.base + splat(static_cast<float>(move)), levels);
        const Floats error = levels.error(values_, scale_.value(ramp.base), scale_.top);
        replace(error < least, ramp, best);
        least = hn::Min(least, error);
      }
    }
    replace(range_.low == range_.high, flat_ramp(), best);
    return best;
  }

 private:
  /// Table 13 has the modifiers -3 to 2 without a gap.
  EacRamp flat_ramp() const {
    return {clamp(round_even(scale_.base_of(range_.low)), splat(255)),
            splat(scale_.least_multiplier), splat(13)};
  }

  Floats allowed_base(Floats base, const EacLevels& levels) const {
    base = hn::Min(hn::Max(base, needed_.high - levels.highest()), needed_.low - levels.lowest());
    return clamp(base, splat(255));
  }

  /// The table's best ramp, in the low bits of its estimated error. So the two sort as one number.
  Ints rank_table(int table, const Effort& effort) const {
    const float span = static_cast<float>(2 * eac_modifiers[table][3] + 1);
    const Floats spanning = (range_.high - range_.low) * splat(1 / (span * scale_.unit));
    const Floats least = hn::Max(hn::Ceil((needed_.high - needed_.low) / splat(span)),
                                 splat(scale_.least_multiplier));
    const auto count = static_cast<float>(effort.multipliers);
    Floats multiplier =
        hn::Max(hn::Min(hn::Floor(spanning + splat((3 - count) / 4)), splat(16 - count)), least);
    Ints best = hn::Set(ints, std::numeric_limits<int32_t>::max());
    for (int m = 0; m < effort.multipliers; ++m) {
      const Floats step = scale_.step(multiplier);
      const EacLevels levels(table, step);
      const Floats middle = scale_.base_of((range_.low + range_.high + step) * splat(0.5F));
      // A ramp that is wider than the block, or narrower, may best meet it at either end.
      const Floats slack =
          hn::Abs(step * splat(span) - (range_.high - range_.low)) + step * splat(0.25F);
      for (int s = 0; s < effort.starts; ++s) {
        const float place = static_cast<float>(2 * s + 1 - effort.starts) / effort.starts;
        const Floats start = allowed_base(middle + slack * splat(place / scale_.unit), levels);
        const auto [sum, squares] = levels.residuals(values_, scale_.value(start), scale_.top);
        const Floats base =
            allowed_base(round_even(start + sum * splat(1 / (16 * scale_.unit))), levels);
        const Floats move = (base - start) * splat(scale_.unit);
        const Floats error = squares + move * (move * splat(16) - sum - sum);
        const Ints rank =
            hn::And(hn::BitCast(ints, hn::Abs(error) + splat(1)), hn::Set(ints, ~0xFFFF));
        const EacRamp ramp{base, multiplier, splat(static_cast<float>(table))};
        best = hn::Min(best, hn::Or(rank, ramp.bits()));
      }
      multiplier = hn::Min(multiplier + splat(1), splat(15));
    }
    return best;
  }

  const Values& values_;
  EacScale scale_;
  Span range_;
  Span needed_;
};

Encoding encode_values(const Values& values, const EacScale& scale, const AlphaLimits& limits,
                       const Effort& effort) {
  const EacRamp ramp = Search(values, scale, limits).run(effort);
  const EacLevels levels(ramp.table, scale.step(ramp.multiplier));
  const Floats first_passing = splat(limits.first_passing);
  // Each key is a distance, with the index as its fraction.
  Values keys;
  for (Floats& key : keys) key = splat(no_fit);
  for (int index = 0; index < 8; ++index) {
    const Floats shown = clamp(scale.value(ramp.base) + levels.modifier(index), splat(scale.top));
    for (int i = 0; i < 16; ++i) {
      const Floats key = hn::Abs(values[i] - shown) + splat(static_cast<float>(index) / 8);
      const Mask crosses = hn::Xor(shown < first_passing, values[i] < first_passing);
      keys[i] = hn::Min(keys[i], key + hn::IfThenElseZero(crosses, splat(256)));
    }
  }
  Encoding block{};
  block.put(ramp.bits(), 48);
  for (int i = 0; i < 16; ++i) {
    const Ints index = hn::And(whole(keys[transposed(i)] * splat(8)), hn::Set(ints, 7));
    block.put(index, 45 - 3 * i);
    if (i == 5) block.put(hn::ShiftRight<2>(index), 32);  // It lies across both words.
  }
  return block;
}

template <class Sample, size_t Channels>
void encode_channel(const Image& image, int channel, const EacScale& scale,
                    const AlphaLimits& limits, Quality quality, uint8_t* blocks, size_t stride) {
  const float factor = scale.top / std::numeric_limits<Sample>::max();
  const auto encode = [&](const std::array<std::array<Floats, 1>, 16>& texels) HWY_ATTR {
    Values values;
    for (int i = 0; i < 16; ++i) values[i] = round_even(texels[i][0] * splat(factor));
    return encode_values(values, scale, limits, efforts[static_cast<int>(quality)]);
  };
  encode_words<std::array<Sample, Channels>, 1>(image, channel, blocks, stride, encode);
}

}  // namespace
}  // namespace etc

void encode_alpha_words(const Image& image, const BlockSettings& settings, uint8_t* blocks) {
  const AlphaLimits limits(image.layout(), settings);
  etc::encode_channel<uint8_t, 4>(image, 3, etc::alpha_scale, limits, settings.quality, blocks, 16);
}

void encode_r11_words(const Image& image, Quality quality, uint8_t* blocks) {
  const int channels = image.layout().channel_count();
  const bool deep = image.layout().sample == Sample::u16;
  const auto encode =
      channels == 1 ? (deep ? etc::encode_channel<uint16_t, 1> : etc::encode_channel<uint8_t, 1>)
                    : (deep ? etc::encode_channel<uint16_t, 2> : etc::encode_channel<uint8_t, 2>);
  for (int c = 0; c < channels; ++c) {
    encode(image, c, etc::r11_scale, {}, quality, blocks + 8 * c, size_t{8} * channels);
  }
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HWY_EXPORT(encode_alpha_words);
HWY_EXPORT(encode_r11_words);

void encode_eac_alpha(const Image& image, const BlockSettings& settings,
                      std::span<uint8_t> blocks) {
  HWY_DYNAMIC_DISPATCH(encode_alpha_words)(image, settings, blocks.data());
}

void encode_eac_r(const Image& image, const BlockSettings& settings, std::span<uint8_t> blocks) {
  HWY_DYNAMIC_DISPATCH(encode_r11_words)(image, settings.quality, blocks.data());
}

void encode_eac_rg(const Image& image, const BlockSettings& settings, std::span<uint8_t> blocks) {
  HWY_DYNAMIC_DISPATCH(encode_r11_words)(image, settings.quality, blocks.data());
}

}  // namespace kiln
#endif
