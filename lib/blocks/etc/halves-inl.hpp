// ETC1's modes: two halves, with bases of 4 bits each, or of 5 bits and near each other.
#if defined(KILN_BLOCKS_ETC_HALVES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_BLOCKS_ETC_HALVES_INL
#undef KILN_BLOCKS_ETC_HALVES_INL
#else
#define KILN_BLOCKS_ETC_HALVES_INL
#endif

#include "kiln/blocks/etc/ramp-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE::etc {

/// A block in the individual or the differential mode.
struct Halves {
  std::array<Ramp, 2> ramps;
  Floats differential;
  Floats flipped;

  Floats cost() const { return ramps[0].cost + ramps[1].cost; }

  void keep_better(const Halves& other) {
    const Mask better = other.cost() < cost();
    for (int h = 0; h < 2; ++h) replace(better, other.ramps[h], ramps[h]);
    replace(better, other.differential, differential);
    replace(better, other.flipped, flipped);
  }
};

inline Halves search_halves(const Colors& texels, Floats flipped, const HalvesEffort& effort) {
  const std::array<Half, 2> halves = split(texels, flipped > splat(0));
  const std::array search{RampSearch(halves[0], effort), RampSearch(halves[1], effort)};
  const Room coarse{Grid(4)};
  const Room fine{Grid(5)};
  const std::array free{search[0].best_in(fine), search[1].best_in(fine)};

  const Rgb reached = fine.near(free[0].code, 1).confine(free[1].code);
  Rgb excess;
  for (int c = 0; c < 3; ++c) excess[c] = free[1].code[c] - reached[c];
  const Mask apart = dot(excess, excess) > splat(0);

  Halves best{free, splat(1), flipped};
  replace(apart, splat(no_fit), best.ramps[0].cost);
  best.keep_better({{search[0].best_in(coarse), search[1].best_in(coarse)}, splat(0), flipped});
  if (!any(apart)) return best;
  // Where the halves are near enough, these find what is known already.
  for (int kept = 0; kept < 2; ++kept) {
    Halves pair{free, splat(1), flipped};
    replace(apart, search[1 - kept].best_in(fine.near(free[kept].code, 1 - kept)),
            pair.ramps[1 - kept]);
    best.keep_better(pair);
  }
  return best;
}

inline Encoding encode_halves(const Colors& texels, const HalvesEffort& effort) {
  Halves best = search_halves(texels, splat(0), effort);
  best.keep_better(search_halves(texels, splat(1), effort));
  const Mask flipped = best.flipped > splat(0);
  const Mask differential = best.differential > splat(0);
  const std::array<Half, 2> halves = split(texels, flipped);
  const Grid grid = grid_of(differential);
  Mask gains = best.cost() < splat(no_fit);
  for (int round = 0; round < effort.polishes && any(gains); ++round) {
    const Floats before = best.cost();
    for (int h = 0; h < 2; ++h) {
      Room room{grid};
      const Room near = room.near(best.ramps[1 - h].code, h);
      replace(differential, near.low, room.low);
      replace(differential, near.high, room.high);
      replace(gains, polished(halves[h], room, best.ramps[h]), best.ramps[h]);
    }
    gains = before - best.cost() > splat(effort.least_gain);
  }

  Encoding block{best.cost()};
  for (int c = 0; c < 3; ++c) {
    const Floats first = best.ramps[0].code[c];
    const Floats second = best.ramps[1].code[c];
    const Floats rise = second - first + hn::IfThenElseZero(second < first, splat(8));
    block.put(hn::IfThenElse(differential, first * splat(8) + rise, first * splat(16) + second),
              56 - 8 * c);
  }
  block.put(best.differential, 33);
  block.put(best.flipped, 32);
  for (int h = 0; h < 2; ++h) {
    const Ramp& ramp = best.ramps[h];
    block.put(ramp.table, 37 - 3 * h);
    const Palette palette = steps_of(ramp.table).around(grid.widen(ramp.code));
    for (int i = 0; i < 8; ++i) {
      const Ints selector = palette.selector(halves[h][i]);
      Ints bits = selector_bits(selector, 8 * h + i);
      replace(flipped, selector_bits(selector, transposed(texel_of(h, i, true))), bits);
      block.put(bits, 0);
    }
  }
  return block;
}

}  // namespace kiln::HWY_NAMESPACE::etc
HWY_AFTER_NAMESPACE();

#endif
