// One half of an ETC1 block: a base colour, and a table of gray steps around it.
#if defined(KILN_BLOCKS_ETC_RAMP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_BLOCKS_ETC_RAMP_INL
#undef KILN_BLOCKS_ETC_RAMP_INL
#else
#define KILN_BLOCKS_ETC_RAMP_INL
#endif

#include "kiln/blocks/etc/palette-inl.hpp"

// Unless colours clamp, the selectors depend on gray alone, and once they are chosen the best base
// is the mean colour less the mean step. So the search runs on gray, where it is cheap, and only
// the best of each table is measured in colour.
HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE::etc {

using Half = std::array<Rgb, 8>;

/// The texel in reading order that is the `i`th of a half, counted down the columns.
constexpr int texel_of(int half, int i, bool flipped) {
  return flipped ? 8 * half + i % 2 * 4 + i / 2 : transposed(8 * half + i);
}

HWY_INLINE Half half_of(const Colors& texels, int half, Mask flipped) {
  Half picked;
  for (int i = 0; i < 8; ++i) {
    for (int c = 0; c < 3; ++c) {
      picked[i][c] = hn::IfThenElse(flipped, texels[texel_of(half, i, true)][c],
                                    texels[texel_of(half, i, false)][c]);
    }
  }
  return picked;
}

HWY_INLINE std::array<Half, 2> split(const Colors& texels, Mask flipped) {
  return {half_of(texels, 0, flipped), half_of(texels, 1, flipped)};
}

struct HalvesEffort {
  int tables;        ///< How many are tried, around the one that spans a half's grays.
  int starts;        ///< Places of the base that are tried for each. An odd number.
  int polishes;      ///< The most rounds of small changes to the winner.
  float least_gain;  ///< A round that saves no more error than this is the last.
};

/// A half's base colour and table.
struct Ramp {
  Floats cost;
  Rgb code;
  Floats table;
};

HWY_INLINE void replace(Mask where, const Ramp& with, Ramp& old) {
  old.cost = hn::IfThenElse(where, with.cost, old.cost);
  old.table = hn::IfThenElse(where, with.table, old.table);
  for (int c = 0; c < 3; ++c) old.code[c] = hn::IfThenElse(where, with.code[c], old.code[c]);
}

/// A table's two sizes of step.
struct Steps {
  Floats small;
  Floats large;

  /// By selector.
  HWY_INLINE std::array<Floats, 4> all() const {
    return {small, large, hn::Neg(small), hn::Neg(large)};
  }

  HWY_INLINE Palette around(const Rgb& base) const {
    Palette palette;
    for (int s = 0; s < 4; ++s) palette.set(s, base, all()[s]);
    return palette;
  }

  /// A gray plus the step that is nearest to `away`.
  HWY_INLINE Floats shade(Floats gray, Floats away) const {
    const Floats size = hn::IfThenElse(hn::Abs(away) > (small + large) * splat(0.5F), large, small);
    return clamp(gray + hn::CopySignToAbs(size, away), splat(255));
  }
};

HWY_INLINE Steps steps_of(Floats table) {
  return {look_up(small_steps.data(), table), look_up(large_steps.data(), table)};
}

HWY_INLINE Rgb mean_of(const Half& texels) {
  Rgb mean{};
  for (const Rgb& texel : texels) {
    for (int c = 0; c < 3; ++c) mean[c] += texel[c] * splat(0.125F);
  }
  return mean;
}

/// The first of `count` tables in a row, around the one that best spans so much gray.
HWY_INLINE Floats first_table(Floats extent, int count) {
  const int before = (count - 1) / 2;
  Floats first = splat(static_cast<float>(-before));
  for (int t = 0; t < 7; ++t) {
    first += hn::IfThenElseZero(extent > splat(large_steps[t] + large_steps[t + 1]), splat(1));
  }
  return clamp(first, splat(static_cast<float>(8 - count)));
}

HWY_INLINE Grid grid_of(Mask differential) {
  Grid grid(4);
  replace(differential, Grid(5).top, grid.top);
  replace(differential, Grid(5).scale, grid.scale);
  return grid;
}

/// The codes that a base may have.
struct Room {
  Grid grid;
  Rgb low{};
  Rgb high{grid.top, grid.top, grid.top};

  /// For half `half` of a differential block, whose other half has the code `other`.
  Room near(const Rgb& other, int half) const {
    Room room = *this;
    for (int c = 0; c < 3; ++c) {
      room.low[c] = hn::Max(low[c], other[c] - splat(half == 1 ? 4 : 3));
      room.high[c] = hn::Min(high[c], other[c] + splat(half == 1 ? 3 : 4));
    }
    return room;
  }

  Rgb confine(const Rgb& code) const {
    return {hn::Clamp(code[0], low[0], high[0]), hn::Clamp(code[1], low[1], high[1]),
            hn::Clamp(code[2], low[2], high[2])};
  }
};

/// The likely choices of selectors for one half.
class RampSearch {
 public:
  RampSearch(const Half& texels, const HalvesEffort& effort) : texels_(texels), effort_(effort) {
    hue_ = mean_of(texels);
    const Floats mean = gray_of(hue_);
    for (Floats& channel : hue_) channel -= mean;
    std::array<Floats, 8> grays;
    Floats low = splat(255);
    Floats high = splat(0);
    for (int i = 0; i < 8; ++i) {
      grays[i] = gray_of(texels[i]);
      low = hn::Min(low, grays[i]);
      high = hn::Max(high, grays[i]);
    }
    const Floats first = first_table(high - low, effort.tables);
    for (int t = 0; t < effort.tables; ++t) {
      Table& table = tables_[t];
      table.index = first + splat(static_cast<float>(t));
      table.steps = steps_of(table.index);
      for (int s = 0; s < effort.starts; ++s) {
        const float place = static_cast<float>(2 * s + 1 - effort.starts) / (effort.starts + 1.5F);
        select(grays, (low + high) * splat(0.5F) + table.steps.large * splat(place), table, s);
      }
    }
  }

  Ramp best_in(const Room& room) const {
    Ramp best{splat(no_fit)};
    for (int t = 0; t < effort_.tables; ++t) {
      const Table& table = tables_[t];
      Ramp ramp{.cost = splat(no_fit), .table = table.index};
      for (int s = 0; s < effort_.starts; ++s) {
        Rgb code;
        Floats cost = table.scatter[s];
        for (int c = 0; c < 3; ++c) {
          const Floats wanted = hue_[c] + table.gray[s];
          code[c] = hn::Clamp(room.grid.code_of(wanted), room.low[c], room.high[c]);
          const Floats miss = room.grid.widen(code[c]) - wanted;
          cost += miss * miss;
        }
        replace(cost < ramp.cost, code, ramp.code);
        ramp.cost = hn::Min(cost, ramp.cost);
      }
      ramp.cost = table.steps.around(room.grid.widen(ramp.code)).cost(texels_);
      replace(ramp.cost < best.cost, ramp, best);
    }
    return best;
  }

 private:
  static constexpr int most_starts = 11;

  struct Table {
    Floats index;
    Steps steps;
    std::array<Floats, most_starts> gray;     ///< Of the best base.
    std::array<Floats, most_starts> scatter;  ///< A texel's mean squared error along gray.
  };

  static void select(const std::array<Floats, 8>& grays, Floats base, Table& table, int start) {
    Floats sum = splat(0);
    Floats squares = splat(0);
    for (const Floats gray : grays) {
      const Floats rest = gray - table.steps.shade(base, gray - base);
      sum += rest;
      squares += rest * rest;
    }
    const Floats mean = sum * splat(0.125F);
    table.gray[start] = base + mean;
    table.scatter[start] = (squares - sum * mean) * splat(3.0F / 8);
  }

  const Half& texels_;
  HalvesEffort effort_;
  Rgb hue_;  ///< The mean colour less its gray.
  std::array<Table, 8> tables_;
};

/// Tries the neighbours of a ramp, with the exact error: colours that clamp upset the search on
/// gray.
inline Ramp polished(const Half& texels, const Room& room, const Ramp& start) {
  Ramp ramp = start;
  const auto try_ramp = [&](const Rgb& code, Floats table) HWY_ATTR {
    const Steps steps = steps_of(table);
    const auto votes = steps.around(room.grid.widen(code)).vote(texels);
    Ramp moved{splat(0), code, table};
    for (int c = 0; c < 3; ++c) {
      Floats least = splat(no_fit);
      for (const float move : {0.0F, -1.0F, 1.0F}) {
        const Floats next = hn::Clamp(code[c] + splat(move), room.low[c], room.high[c]);
        const Floats base = room.grid.widen(next);
        Floats cost = splat(0);
        for (int s = 0; s < 4; ++s) cost += votes[s].cost(c, base + steps.all()[s]);
        replace(cost < least, next, moved.code[c]);
        least = hn::Min(least, cost);
      }
      moved.cost += least;
    }
    replace(moved.cost < ramp.cost, moved, ramp);
  };

  try_ramp(start.code, start.table);
  // Wider steps from a base nearer black or white may lose only what clamping takes away.
  for (const float move : {-1.0F, 1.0F}) {
    const Rgb code = room.confine(
        {start.code[0] + splat(move), start.code[1] + splat(move), start.code[2] + splat(move)});
    try_ramp(code, hn::Min(start.table + splat(1), splat(7)));
  }
  return ramp;
}

}  // namespace kiln::HWY_NAMESPACE::etc
HWY_AFTER_NAMESPACE();

#endif
