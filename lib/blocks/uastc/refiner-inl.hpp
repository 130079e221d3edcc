// Desktops draw UASTC as BC7, whose endpoints are coarser: in most modes all channels of one share
// their lowest bit. This moves a fitted line to where it suits both formats.
#if defined(KILN_BLOCKS_UASTC_REFINER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_BLOCKS_UASTC_REFINER_INL
#undef KILN_BLOCKS_UASTC_REFINER_INL
#else
#define KILN_BLOCKS_UASTC_REFINER_INL
#endif

#include "kiln/blocks/uastc/coding-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE::uastc {

/// Of the error that is minimised. The rest is the error as ASTC.
inline constexpr float bc7_share = 0.3F;

template <int channels>
class Refiner {
 public:
  /// `aims` are the points as the mode can hold them: gray, if it has no colour.
  HWY_INLINE Refiner(const Plane& plane, const AlphaLimits& limits, const Points<channels>& points,
                     const Points<channels>& aims)
      : astc_(*plane.mode),
        bc7_(plane),
        limits_(limits),
        is_limited_(plane.has_alpha() && (limits.exact_ends || limits.first_passing > 0)),
        points_(points),
        aims_(aims) {}

  HWY_NOINLINE void refine(int rounds, LaneFits<channels>& best) const {
    for (int end = 0; end < 2; ++end)
      best.ends[end][last] = reaching(best.ends[end][last], end, last);
    measure(best);
    LaneFits<channels> next = best;
    for (int round = 0; round < rounds; ++round) {
      next.ends = solve(next.levels);
      measure(next);
      const Mask better = next.error < best.error;
      replace(better, next.error, best.error);
      for (int i = 0; i < points_.count; ++i) replace(better, next.levels[i], best.levels[i]);
      keep(better, next.ends, best.ends);
    }
  }

 private:
  using Ends = Bc7Transcoding::Ends<channels>;
  static constexpr int last = channels - 1;
  static constexpr int choices = 3;

  static HWY_INLINE void keep(Mask better, const Ends& ends, Ends& best) {
    for (int end = 0; end < 2; ++end) {
      for (int c = 0; c < channels; ++c) replace(better, ends[end][c], best[end][c]);
    }
  }

  /// Moves an end outwards, if the rule for alpha needs that.
  HWY_INLINE Floats reaching(Floats value, int end, int channel) const {
    if (!is_limited_ || channel != last) return value;
    return end == 0 ? hn::Min(value, astc_.at_most(points_.reach_low))
                    : hn::Max(value, astc_.at_least(points_.reach_high));
  }

  /// The levels that keep each texel's alpha to the rule. Alpha rises with the level.
  HWY_INLINE void allowed_levels(Mix alpha, Tile<Floats>& lowest, Tile<Floats>& highest) const {
    const Floats passing = splat(limits_.first_passing);
    Floats clear = splat(0);
    Floats failing = splat(0);
    Floats translucent = splat(0);
    for (int level = 0; level <= astc_.top_level; ++level) {
      const Floats shown = alpha.at(astc_.weight(splat(static_cast<float>(level))));
      clear += hn::IfThenElseZero(shown == splat(0), splat(1));
      failing += hn::IfThenElseZero(shown < passing, splat(1));
      translucent += hn::IfThenElseZero(shown < splat(255), splat(1));
    }
    for (int i = 0; i < points_.count; ++i) {
      const Floats wanted = points_.at[i][last];
      lowest[i] = hn::IfThenZeroElse(wanted < passing, failing);
      highest[i] = hn::IfThenElse(wanted < passing, failing - splat(1), splat(astc_.top_level));
      if (!limits_.exact_ends) continue;
      replace(wanted == splat(255), translucent, lowest[i]);
      replace(wanted == splat(0), clear - splat(1), highest[i]);
    }
  }

  /// Chooses the levels for the ends, and gives the exact error.
  HWY_NOINLINE void measure(LaneFits<channels>& fit) const {
    if (is_limited_) fit.ends[0][last] = hn::Min(fit.ends[0][last], fit.ends[1][last]);
    const Ends bc7_ends = bc7_.ends(fit.ends);
    std::array<Floats, channels> span;
    std::array<Mix, channels> astc;
    std::array<Mix, channels> bc7;
    Floats length = splat(0);
    Floats offset = splat(0);
    for (int c = 0; c < channels; ++c) {
      span[c] = fit.ends[1][c] - fit.ends[0][c];
      astc[c] = astc_mix(fit.ends[0][c], span[c]);
      bc7[c] = bc7_mix(bc7_ends[0][c], bc7_ends[1][c] - bc7_ends[0][c]);
      length += span[c] * span[c];
      offset -=
          span[c] * (fit.ends[0][c] * splat(1 - bc7_share) + bc7_ends[0][c] * splat(bc7_share));
    }
    const Floats top = splat(astc_.top_level);
    const Floats scale = top / hn::Max(length, splat(1));
    Tile<Floats> lowest;
    Tile<Floats> highest;
    if (is_limited_) allowed_levels(astc[last], lowest, highest);

    Floats total = splat(0);
    for (int i = 0; i < points_.count; ++i) {
      const auto& texel = points_.at[i];
      Floats place = splat(0);
      for (int c = 0; c < channels; ++c) place = hn::MulAdd(texel[c], span[c], place);
      const Floats under = hn::Floor((place + offset) * scale);
      std::array<Floats, 2> levels{under, under + splat(1)};
      std::array<Floats, 2> errors;
      for (int k = 0; k < 2; ++k) {
        levels[k] =
            is_limited_ ? hn::Clamp(levels[k], lowest[i], highest[i]) : clamp(levels[k], top);
        const Floats weight = astc_.weight(levels[k]);
        errors[k] = error_of(texel, astc, weight) * splat(1 - bc7_share) +
                    error_of(texel, bc7, bc7_.weight(weight)) * splat(bc7_share);
      }
      fit.levels[i] = hn::IfThenElse(errors[1] < errors[0], levels[1], levels[0]);
      total += hn::Min(errors[0], errors[1]);
    }
    fit.error = total;
  }

  static HWY_INLINE Floats error_of(const std::array<Floats, channels>& texel,
                                    const std::array<Mix, channels>& mixes, Floats weight) {
    Floats error = splat(0);
    for (int c = 0; c < channels; ++c) {
      const Floats miss = texel[c] - mixes[c].at(weight);
      error = hn::MulAdd(miss, miss, error);
    }
    return error;
  }

  /// BC7's error for fixed levels, before rounding: a bowl around the ideal ends.
  struct Bowl {
    Ends ideal;
    Floats first, both, second;

    HWY_INLINE Floats rise(int c, Floats first_end, Floats second_end) const {
      const Floats d = first_end - ideal[0][c];
      const Floats e = second_end - ideal[1][c];
      return d * (first * d + both * e) + second * e * e;
    }
  };

  HWY_INLINE Bowl bowl_of(const Tile<Floats>& weights) const {
    Floats sum = splat(0);
    Floats squares = splat(0);
    std::array<Floats, channels> totals{};
    std::array<Floats, channels> products{};
    for (int i = 0; i < aims_.count; ++i) {
      const Floats weight = bc7_.weight(weights[i]) * splat(1 / 64.0F);
      sum += weight;
      squares += weight * weight;
      for (int c = 0; c < channels; ++c) {
        totals[c] += aims_.at[i][c];
        products[c] = hn::MulAdd(weight, aims_.at[i][c], products[c]);
      }
    }
    const Floats count = splat(aims_.count);
    const Floats determinant = count * squares - sum * sum;
    const Floats inverse =
        hn::IfThenElseZero(determinant > splat(0), splat(1) / hn::Max(determinant, splat(1e-6F)));
    const Floats share = splat(bc7_share);
    Bowl bowl{.first = (count - sum - sum + squares) * share,
              .both = (sum - squares) * (share + share),
              .second = squares * share};
    for (int c = 0; c < channels; ++c) {
      const Floats span = (count * products[c] - sum * totals[c]) * inverse;
      bowl.ideal[0][c] = (totals[c] - span * sum) / count;
      bowl.ideal[1][c] = bowl.ideal[0][c] + span;
    }
    return bowl;
  }

  /// Where the other end cannot follow its ideal, this one makes up for it.
  HWY_INLINE Floats aim_of(const Bowl& bowl, int end, int c) const {
    const Floats ideal = bowl.ideal[1 - end][c];
    const Floats other = reaching(clamp(ideal, splat(255)), 1 - end, c);
    const Floats stiffness = end == 0 ? bowl.first : bowl.second;
    return bowl.ideal[end][c] -
           (other - ideal) * bowl.both / (stiffness + stiffness + splat(1e-3F));
  }

  /// The best ends for one pair of p-bits, with their error as ASTC.
  struct Candidate {
    Ends ends;
    std::array<Floats, channels> errors;
  };

  /// With the levels and BC7's p-bits fixed, each channel has its own best ends.
  HWY_NOINLINE void solve_channel(int c, const Tile<Floats>& weights, const Bowl& bowl,
                                  std::array<Candidate, 4>& candidates) const {
    std::array<std::array<Floats, choices>, 2> values;
    std::array<std::array<std::array<Floats, 2>, choices>, 2> as_bc7;
    for (int end = 0; end < 2; ++end) {
      const Floats middle = astc_.nearest(aim_of(bowl, end, c));
      values[end] = {middle, astc_.at_most(middle - splat(1)), astc_.at_least(middle + splat(1))};
      for (int k = 0; k < choices; ++k) {
        values[end][k] = reaching(values[end][k], end, c);
        as_bc7[end][k] = {bc7_.endpoint(values[end][k], 0), bc7_.endpoint(values[end][k], 1)};
      }
    }
    const auto pairs = p_bit_pairs(bc7_.p_bits);
    std::array<Floats, 4> least;
    for (Floats& cost : least) cost = splat(std::numeric_limits<float>::max());
    for (int j = 0; j < choices; ++j) {
      std::array<Mix, choices> mixes;
      for (int k = 0; k < choices; ++k)
        mixes[k] = astc_mix(values[0][j], values[1][k] - values[0][j]);
      std::array<Floats, choices> errors{};
      for (int i = 0; i < aims_.count; ++i) {
        for (int k = 0; k < choices; ++k) {
          const Floats miss = aims_.at[i][c] - mixes[k].at(weights[i]);
          errors[k] = hn::MulAdd(miss, miss, errors[k]);
        }
      }
      for (int k = 0; k < choices; ++k) {
        const Floats error = errors[k] * splat(1 - bc7_share);
        for (size_t p = 0; p < pairs.size(); ++p) {
          const Floats cost = error + bowl.rise(c, as_bc7[0][j][static_cast<int>(pairs[p][0])],
                                                as_bc7[1][k][static_cast<int>(pairs[p][1])]);
          const Mask better = cost < least[p];
          replace(better, cost, least[p]);
          replace(better, error, candidates[p].errors[c]);
          replace(better, values[0][j], candidates[p].ends[0][c]);
          replace(better, values[1][k], candidates[p].ends[1][c]);
        }
      }
    }
  }

  HWY_NOINLINE Ends solve(const Tile<Floats>& levels) const {
    Tile<Floats> weights;
    for (int i = 0; i < aims_.count; ++i) weights[i] = astc_.weight(levels[i]);
    const Bowl bowl = bowl_of(weights);
    std::array<Candidate, 4> candidates{};
    for (int c = 0; c < channels; ++c) solve_channel(c, weights, bowl, candidates);

    // The transcoder takes the p-bits that the ends vote for, which may not be those assumed.
    Ends best{};
    Floats least = splat(std::numeric_limits<float>::max());
    for (size_t p = 0; p < p_bit_pairs(bc7_.p_bits).size(); ++p) {
      const Ends as_bc7 = bc7_.ends(candidates[p].ends);
      Floats cost = splat(0);
      for (int c = 0; c < channels; ++c)
        cost += candidates[p].errors[c] + bowl.rise(c, as_bc7[0][c], as_bc7[1][c]);
      keep(cost < least, candidates[p].ends, best);
      least = hn::Min(least, cost);
    }
    return best;
  }

  const AstcCoding<channels> astc_;
  const Bc7Transcoding bc7_;
  const AlphaLimits limits_;
  const bool is_limited_;
  const Points<channels>& points_;
  const Points<channels>& aims_;
};

}  // namespace kiln::HWY_NAMESPACE::uastc
HWY_AFTER_NAMESPACE();

#endif
