// ETC2's modes T and H, for blocks of two hues: two base colours, and one gray distance.
#if defined(KILN_BLOCKS_ETC_TWO_COLORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_BLOCKS_ETC_TWO_COLORS_INL
#undef KILN_BLOCKS_ETC_TWO_COLORS_INL
#else
#define KILN_BLOCKS_ETC_TWO_COLORS_INL
#endif

#include "kiln/blocks/etc/palette-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE::etc {

struct TwoColorsEffort {
  int splits;  ///< Ways of parting the texels that are tried, 1 or 2.
  int rounds;  ///< Of Lloyd's iteration.
};

/// For each selector, which base it takes and how often it adds the distance.
struct Paints {
  std::array<int, 4> base;
  std::array<float, 4> sign;
};
inline constexpr Paints t_paints{{0, 1, 1, 1}, {0, 1, 0, -1}};
inline constexpr Paints h_paints{{0, 0, 1, 1}, {1, -1, 1, -1}};

struct TwoColors {
  Floats cost;
  std::array<Rgb, 2> code;
  Floats distance;  ///< Its index.

  void keep_better(const TwoColors& other) {
    const Mask better = other.cost < cost;
    replace(better, other.cost, cost);
    replace(better, other.code, code);
    replace(better, other.distance, distance);
  }

  Palette palette(const Paints& paints) const {
    const Floats step = look_up(distances.data(), distance);
    Palette palette;
    for (int s = 0; s < 4; ++s) {
      palette.set(s, Grid(4).widen(code[paints.base[s]]), step * splat(paints.sign[s]));
    }
    return palette;
  }
};

/// The index of the lower of the two distances around `step`.
HWY_INLINE Floats distance_under(Floats step) {
  Floats index = splat(0);
  for (int i = 1; i < 7; ++i) index += hn::IfThenElseZero(step >= splat(distances[i]), splat(1));
  return index;
}

/// The bases and the distance that suit the votes best. Least squares gives a distance between two
/// of the table, and both are tried.
template <const Paints& paints>
TwoColors solve_two_colors(const std::array<Votes, 4>& votes) {
  std::array<Votes, 2> groups{};
  std::array signs{splat(0), splat(0)};
  Floats spread = splat(0);
  Floats slope = splat(0);
  for (int s = 0; s < 4; ++s) {
    Votes& group = groups[paints.base[s]];
    group.count += votes[s].count;
    for (int c = 0; c < 3; ++c) group.sum[c] += votes[s].sum[c];
    signs[paints.base[s]] += votes[s].count * splat(paints.sign[s]);
    spread += votes[s].count * splat(paints.sign[s] * paints.sign[s]);
    slope += gray_of(votes[s].sum) * splat(paints.sign[s]);
  }
  std::array<Floats, 2> shares;
  for (int g = 0; g < 2; ++g) {
    shares[g] = splat(1) / hn::Max(groups[g].count, splat(1));
    spread -= signs[g] * signs[g] * shares[g];
    slope -= signs[g] * gray_of(groups[g].sum) * shares[g];
  }
  const Floats under = distance_under(slope / hn::Max(spread, splat(0.01F)));

  const Grid grid(4);
  TwoColors best{splat(no_fit)};
  for (const float up : {0.0F, 1.0F}) {
    TwoColors fit{.cost = splat(0), .distance = under + splat(up)};
    const Floats step = look_up(distances.data(), fit.distance);
    for (int c = 0; c < 3; ++c) {
      for (int g = 0; g < 2; ++g) {
        fit.code[g][c] =
            clamp(grid.code_of((groups[g].sum[c] - step * signs[g]) * shares[g]), splat(15));
      }
      for (int s = 0; s < 4; ++s) {
        const Floats base = fit.code[paints.base[s]][c] * grid.scale;
        fit.cost += votes[s].cost(c, base + step * splat(paints.sign[s]));
      }
    }
    best.keep_better(fit);
  }
  return best;
}

/// Starts from the texels parted in two, of which `second` marks one part.
template <const Paints& paints>
TwoColors fit_two_colors(const Colors& texels, const std::array<Mask, 16>& second, int rounds) {
  // Each part is cut again by gray: at its mean for H, and into thirds of its range for T.
  std::array sums{splat(0), splat(0)};
  Floats count = splat(0);
  Floats low = splat(255);
  Floats high = splat(0);
  for (int i = 0; i < 16; ++i) {
    const Floats gray = gray_of(texels[i]);
    sums[0] += hn::IfThenZeroElse(second[i], gray);
    sums[1] += hn::IfThenElseZero(second[i], gray);
    count += hn::IfThenElseZero(second[i], splat(1));
    replace(second[i], hn::Min(low, gray), low);
    replace(second[i], hn::Max(high, gray), high);
  }
  const Floats first_mean = sums[0] / hn::Max(splat(16) - count, splat(1));
  const Floats second_mean = sums[1] / hn::Max(count, splat(1));
  const Floats margin = (high - low) * splat(0.3F);
  std::array<Ints, 16> selectors;
  for (int i = 0; i < 16; ++i) {
    const Floats gray = gray_of(texels[i]);
    const auto one_if = [](Mask lanes) HWY_ATTR { return hn::IfThenElseZero(lanes, splat(1)); };
    selectors[i] = whole(
        paints.sign[0] != 0 ? hn::IfThenElse(second[i], splat(2) + one_if(gray < second_mean),
                                             one_if(gray < first_mean))
                            : hn::IfThenElseZero(second[i], splat(2) + one_if(gray < low + margin) -
                                                                one_if(gray > high - margin)));
  }
  TwoColors best = solve_two_colors<paints>(count_votes(texels, selectors));
  for (int round = 0; round < rounds; ++round) {
    best.keep_better(solve_two_colors<paints>(best.palette(paints).vote(texels)));
  }
  return best;
}

/// Parts the texels across their main axis, once gray is shrunk to `gray_share`.
inline std::array<Mask, 16> part_colors(const Colors& texels, float gray_share) {
  Rgb mean{};
  for (const Rgb& texel : texels) {
    for (int c = 0; c < 3; ++c) mean[c] += texel[c] * splat(1.0F / 16);
  }
  Colors offsets;
  Rgb axis{};
  Floats farthest = splat(0);
  for (int i = 0; i < 16; ++i) {
    const Floats gray = (gray_of(texels[i]) - gray_of(mean)) * splat(1 - gray_share);
    for (int c = 0; c < 3; ++c) offsets[i][c] = texels[i][c] - mean[c] - gray;
    const Floats reach = dot(offsets[i], offsets[i]);
    replace(reach > farthest, offsets[i], axis);
    farthest = hn::Max(farthest, reach);
  }
  Rgb turned{};
  for (const Rgb& offset : offsets) {
    const Floats along = dot(offset, axis);
    for (int c = 0; c < 3; ++c) turned[c] += offset[c] * along;
  }
  std::array<Floats, 16> places;
  Floats low = splat(0);
  Floats high = splat(0);
  for (int i = 0; i < 16; ++i) {
    places[i] = dot(offsets[i], turned);
    low = hn::Min(low, places[i]);
    high = hn::Max(high, places[i]);
  }
  std::array<Mask, 16> second;
  for (int i = 0; i < 16; ++i) second[i] = places[i] > (low + high) * splat(0.35F);
  return second;
}

HWY_INLINE Encoding select_paints(const Colors& texels, const Palette& palette) {
  Encoding block{palette.cost(texels)};
  for (int i = 0; i < 16; ++i)
    block.put(selector_bits(palette.selector(texels[i]), transposed(i)), 0);
  block.put(splat(1), 33);
  return block;
}

inline Encoding pack_t(const Colors& texels, const TwoColors& fit) {
  Encoding block = select_paints(texels, fit.palette(t_paints));
  block.put(bits_of(fit.code[0][0], 3, 2), 59);
  block.put(bits_of(fit.code[0][0], 1, 0), 56);
  block.put(fit.code[0][1], 52);
  block.put(fit.code[0][2], 48);
  for (int c = 0; c < 3; ++c) block.put(fit.code[1][c], 44 - 4 * c);
  block.put(bits_of(fit.distance, 2, 1), 34);
  block.put(bits_of(fit.distance, 0, 0), 32);
  overflow(block, 56);
  return block;
}

inline Encoding pack_h(const Colors& texels, TwoColors fit) {
  // The distance's lowest bit is not stored: it is 1 unless the first colour is the lesser.
  const Rgb places{splat(256), splat(16), splat(1)};
  const Floats order = dot(fit.code[0], places) - dot(fit.code[1], places);
  const Floats even = hn::Floor(fit.distance * splat(0.5F)) * splat(2);
  replace(order == splat(0), even + splat(1), fit.distance);
  replace(hn::Xor(order >= splat(0), fit.distance > even), {fit.code[1], fit.code[0]}, fit.code);

  Encoding block = select_paints(texels, fit.palette(h_paints));
  block.put(fit.code[0][0], 59);
  block.put(bits_of(fit.code[0][1], 3, 1), 56);
  block.put(bits_of(fit.code[0][1], 0, 0), 52);
  block.put(bits_of(fit.code[0][2], 3, 3), 51);
  block.put(bits_of(fit.code[0][2], 2, 0), 47);
  for (int c = 0; c < 3; ++c) block.put(fit.code[1][c], 43 - 4 * c);
  block.put(bits_of(fit.distance, 2, 2), 34);
  block.put(bits_of(fit.distance, 1, 1), 32);
  keep_in_range(block, 56);
  overflow(block, 48);
  return block;
}

inline Encoding encode_two_colors(const Colors& texels, const TwoColorsEffort& effort) {
  const std::array gray_shares{0.3F, 1.0F};
  TwoColors t{splat(no_fit)};
  TwoColors h{splat(no_fit)};
  for (int split = 0; split < effort.splits; ++split) {
    std::array<Mask, 16> second = part_colors(texels, gray_shares[split]);
    h.keep_better(fit_two_colors<h_paints>(texels, second, effort.rounds));
    t.keep_better(fit_two_colors<t_paints>(texels, second, effort.rounds));
    for (Mask& lanes : second) lanes = hn::Not(lanes);
    t.keep_better(fit_two_colors<t_paints>(texels, second, effort.rounds));
  }
  Encoding block = pack_t(texels, t);
  block.keep_better(pack_h(texels, h));
  return block;
}

}  // namespace kiln::HWY_NAMESPACE::etc
HWY_AFTER_NAMESPACE();

#endif
