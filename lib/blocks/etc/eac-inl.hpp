// EAC's palette of eight values: a base, plus a table's modifiers times a multiplier.
#if defined(KILN_BLOCKS_ETC_EAC_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_BLOCKS_ETC_EAC_INL
#undef KILN_BLOCKS_ETC_EAC_INL
#else
#define KILN_BLOCKS_ETC_EAC_INL
#endif

#include "kiln/blocks/alpha_limits.hpp"
#include "kiln/blocks/etc/format.hpp"
#include "kiln/blocks/etc/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE::etc {

using namespace kiln::etc;

using Values = std::array<Floats, 16>;

struct Span {
  Floats low;
  Floats high;
};

HWY_INLINE Span span_of(const Values& values) {
  Span span{values[0], values[0]};
  for (const Floats value : values) span = {hn::Min(span.low, value), hn::Max(span.high, value)};
  return span;
}

/// How far a palette must reach at either end, for values of `range` to keep to the limits.
HWY_INLINE Span needed_span(const Span& range, const AlphaLimits& limits) {
  Span needed{splat(1e4F), splat(-1e4F)};
  if (limits.first_passing > 0) {
    const Floats first = splat(limits.first_passing);
    replace(range.low < first, first - splat(1), needed.low);
    replace(range.high >= first, first, needed.high);
  }
  if (limits.exact_ends) {
    replace(range.low == splat(0), splat(0), needed.low);
    replace(range.high == splat(255), splat(255), needed.high);
  }
  return needed;
}

/// What a block's fields are worth, which differs between alpha and R11.
struct EacScale {
  float unit;
  float bias;
  float top;
  float least_multiplier;

  Floats value(Floats base) const { return base * splat(unit) + splat(bias); }
  Floats base_of(Floats value) const { return (value - splat(bias)) * splat(1 / unit); }
  Floats step(Floats multiplier) const { return hn::Max(multiplier * splat(unit), splat(1)); }
};
inline constexpr EacScale alpha_scale{1, 0, 255, 1};
inline constexpr EacScale r11_scale{8, 4, 2047, 0};

struct EacRamp {
  Floats base;
  Floats multiplier;
  Floats table;

  /// As the first 16 bits of a block.
  Ints bits() const { return whole(base * splat(256) + multiplier * splat(16) + table); }
  static EacRamp from_bits(Ints bits) {
    const auto field = [&](int bottom, int mask) HWY_ATTR {
      return hn::ConvertTo(floats, hn::And(hn::ShiftRightSame(bits, bottom), hn::Set(ints, mask)));
    };
    return {field(8, 255), field(4, 15), field(0, 15)};
  }
};

HWY_INLINE void replace(Mask where, const EacRamp& with, EacRamp& old) {
  old.base = hn::IfThenElse(where, with.base, old.base);
  old.multiplier = hn::IfThenElse(where, with.multiplier, old.multiplier);
  old.table = hn::IfThenElse(where, with.table, old.table);
}

/// A table times a step. Its values lie in pairs around half a step under the base, so a texel is
/// folded over that centre and meets only four.
class EacLevels {
 public:
  EacLevels(int table, Floats step) : half_step_(step * splat(0.5F)) {
    for (int i = 0; i < 4; ++i)
      radii_[i] = step * splat(static_cast<float>(eac_modifiers[table][i]) + 0.5F);
  }
  EacLevels(Floats table, Floats step) : half_step_(step * splat(0.5F)) {
    for (int i = 0; i < 4; ++i) {
      const Ints modifier = hn::GatherIndex(ints, &eac_modifiers[0][i], whole(table * splat(4)));
      radii_[i] = step * hn::ConvertTo(floats, modifier) + half_step_;
    }
  }

  Floats modifier(int index) const {
    return (index >= 4 ? radii_[index - 4] : hn::Neg(radii_[index])) - half_step_;
  }
  Floats lowest() const { return modifier(3); }
  Floats highest() const { return modifier(7); }

  /// The squared error, where values clamp to 0 and `top`.
  Floats error(const Values& values, Floats base, float top) const {
    const Floats centre = base - half_step_;
    const Floats floor = hn::Max(centre - radii_[3], splat(0));
    const Floats ceiling = hn::Min(centre + radii_[3], splat(top));
    Floats sum = splat(0);
    for (const Floats value : values) {
      const Floats radius = hn::Abs(value - centre);
      Floats miss = hn::Min(hn::Abs(value - floor), hn::Abs(value - ceiling));
      for (int i = 0; i < 3; ++i) miss = hn::Min(miss, hn::Abs(radius - radii_[i]));
      sum += miss * miss;
    }
    return sum;
  }

  struct Residuals {
    Floats sum;
    Floats squares;
  };

  /// Of the values less their nearest levels. They give the error for any base nearby.
  Residuals residuals(const Values& values, Floats base, float top) const {
    const Floats centre = base - half_step_;
    std::array<Floats, 3> borders;
    for (int i = 0; i < 3; ++i) borders[i] = (radii_[i] + radii_[i + 1]) * splat(0.5F);
    Residuals all{splat(0), splat(0)};
    for (const Floats value : values) {
      const Floats away = value - centre;
      Floats radius = radii_[0];
      for (int i = 0; i < 3; ++i) replace(hn::Abs(away) > borders[i], radii_[i + 1], radius);
      const Floats miss = value - clamp(centre + hn::CopySignToAbs(radius, away), splat(top));
      all.sum += miss;
      all.squares += miss * miss;
    }
    return all;
  }

 private:
  Floats half_step_;
  std::array<Floats, 4> radii_;
};

}  // namespace kiln::HWY_NAMESPACE::etc
HWY_AFTER_NAMESPACE();

#endif
