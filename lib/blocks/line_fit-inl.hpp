// Fits quantised lines to texels, one line in each lane. Include it after <hwy/foreach_target.h>.
//
// No lane's result depends on another's, and a multiply and an add fuse only where the product is
// exact. So every target gives the same lines.
#if defined(KILN_BLOCKS_LINE_FIT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_BLOCKS_LINE_FIT_INL
#undef KILN_BLOCKS_LINE_FIT_INL
#else
#define KILN_BLOCKS_LINE_FIT_INL
#endif

#include "kiln/blocks/points-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {

/// A `Coding` says what a format can store:
///
///     using Texel                   Rgba8 or Rgba16
///     static constexpr int channels
///     int top_level
///     float full_weight             the weight of the top level
///     Floats weight(level)          a whole number
///     Floats miss(value, first, span, weight)
///                                   value less what decodes, times `miss_scale`; whole for Rgba8
///     float miss_scale
///     Floats nearest(value, channel, p_bit)
///                                   the nearest that an endpoint can decode to
///     float step(channel)           about how far apart those are
///     PBits p_bits
template <class Coding>
class LineFitter {
 public:
  static constexpr int channels = Coding::channels;
  using Texel = Coding::Texel;

  HWY_INLINE LineFitter(const Coding& coding, const Points<channels>& points)
      : coding_(coding), points_(points) {}

  HWY_NOINLINE void fit(const LineEffort& effort, LaneFits<channels>& fits) {
    project();
    const int estimated = effort.decodes_starts ? 1 : effort.starts;
    best_ = solve(sums_of(line_starts[0]), pairs_);
    for (int start = 1; start < estimated; ++start) {
      const Line line = solve(sums_of(line_starts[start]), pairs_);
      keep(line.estimate < best_.estimate, line, best_);
      best_.estimate = hn::Min(best_.estimate, line.estimate);
    }
    if (estimated < effort.starts || effort.refits + effort.nudges > 0) search(effort, estimated);
    fits.ends = best_.ends;
    assign_levels(effort.compares_levels, fits);
  }

 private:
  using Color = std::array<Floats, channels>;
  static constexpr int last = channels - 1;
  static constexpr float largest = std::numeric_limits<typename Texel::value_type>::max();

  struct Line {
    std::array<Color, 2> ends;
    std::array<Floats, 2> p_bits;
    Floats estimate;  ///< Of the error with the weights held, less the texels' variance.
  };

  /// All that least squares needs to know of the texels' weights.
  struct Sums {
    Floats weights;
    Floats squares;
    Color products;
  };

  /// A texel's place on a line, in levels, is (texel . span + offset) * scale.
  struct Ruler {
    Color span;
    Floats offset;
    Floats scale;
  };

  static HWY_INLINE Floats mul_add(Floats a, Floats b, Floats c) {
    return exact_mul_add<Texel>(a, b, c);
  }

  /// Finds each texel's place along the main axis, from 0 to 1.
  HWY_INLINE void project() {
    const Color axis = main_axis<channels>(covariance_of<Texel>(points_, total_));
    Floats low = splat(std::numeric_limits<float>::max());
    Floats high = hn::Neg(low);
    for (int i = 0; i < points_.count; ++i) {
      const Floats place = dot<channels>(points_.at[i], axis);
      places_[i] = place;
      low = hn::Min(low, place);
      high = hn::Max(high, place);
    }
    const Floats scale = splat(1) / hn::Max(high - low, splat(1e-3F));
    for (int i = 0; i < points_.count; ++i) places_[i] = (places_[i] - low) * scale;
  }

  HWY_INLINE void search(const LineEffort& effort, int next_start) {
    best_error_ = measure<true>(best_, best_sums_);
    for (; next_start < effort.starts; ++next_start)
      consider(sums_of(line_starts[next_start]), pairs_);
    for (int refit = 0; refit < effort.refits; ++refit) consider(best_sums_, pairs_);
    // Least squares does not see how the mixes round, which may favour other p-bits.
    for (size_t i = 0; i < pairs_.size() && pairs_.size() > 1 && effort.nudges > 0; ++i) {
      consider(best_sums_, pairs_.subspan(i, 1));
    }
    for (int pass = 0; pass < effort.nudges; ++pass) {
      const Floats before = best_error_;
      if (channels > 1) nudge<channels>(0);
      for (int c = 0; c < channels; ++c) nudge<1>(c);
      // A pass that changes nothing would change nothing again.
      if (hn::AllTrue(floats, best_error_ == before)) break;
    }
  }

  HWY_INLINE void add(const Color& texel, Floats weight, Sums& sums) const {
    sums.weights += weight;
    sums.squares = hn::MulAdd(weight, weight, sums.squares);
    Color& products = sums.products;
    for (int c = 0; c < channels; ++c) products[c] = hn::MulAdd(weight, texel[c], products[c]);
  }

  HWY_INLINE Sums sums_of(LineStart start) const {
    // Widening by whole levels leaves those levels unused.
    const Floats scale = splat(std::max(coding_.top_level - start.low - start.high, 0.0F));
    Sums sums{};
    for (int i = 0; i < points_.count; ++i) {
      add(points_.at[i], coding_.weight(level_at(places_[i] * scale + splat(start.low))), sums);
    }
    return sums;
  }

  HWY_INLINE Floats level_at(Floats place) const { return round_even(clamp(place, top_)); }

  /// Above 0 for ends that fall short of the job's reach.
  HWY_INLINE Floats shortfall(Floats first, Floats second) const {
    const Floats gap = hn::Max(first - points_.reach_low, points_.reach_high - second);
    return hn::Max(gap, splat(0)) * splat(1e9F);
  }

  /// The storable line with the least error for these weights. Moving the ends by d and e from the
  /// ideal adds a d² + 2 b d e + c e², so the second end can make up for the first one's rounding.
  HWY_NOINLINE Line solve(const Sums& sums, std::span<const PBitPair> pairs) const {
    const Floats count = splat(points_.count);
    const Floats determinant = count * sums.squares - sums.weights * sums.weights;
    const Floats inverse = hn::IfThenElseZero(
        determinant > splat(0), splat(coding_.full_weight) / hn::Max(determinant, splat(1)));
    const Floats weights = sums.weights * splat(1 / coding_.full_weight);
    const Floats c = sums.squares * splat(1 / (coding_.full_weight * coding_.full_weight));
    const Floats b = weights - c;
    const Floats a = count - weights - b;
    const Floats first_follows = b / (a + splat(1e-3F));
    const Floats second_follows = b / (c + splat(1e-3F));

    std::array<Color, 2> ideal;
    Color first_aim;
    Floats explained = splat(0);
    for (int k = 0; k < channels; ++k) {
      const Floats covariance = count * sums.products[k] - sums.weights * total_[k];
      const Floats span = covariance * inverse;
      explained += span * covariance;
      ideal[0][k] = (total_[k] - span * weights) * splat(1.0F / points_.count);
      ideal[1][k] = ideal[0][k] + span;
      Floats second = clamp(ideal[1][k], splat(largest));
      if (k == last) second = hn::Max(second, points_.reach_high);
      first_aim[k] = ideal[0][k] - first_follows * (second - ideal[1][k]);
    }
    first_aim[last] = hn::Min(first_aim[last], points_.reach_low);

    Line best{};
    Floats least = splat(std::numeric_limits<float>::max());
    for (const auto& [first_bit, second_bit] : pairs) {
      Line line{.p_bits = {splat(first_bit), splat(second_bit)}};
      Floats cost = splat(0);
      for (int k = 0; k < channels; ++k) {
        line.ends[0][k] = coding_.nearest(first_aim[k], k, line.p_bits[0]);
        const Floats d = line.ends[0][k] - ideal[0][k];
        Floats aim = ideal[1][k] - second_follows * d;
        if (k == last) aim = hn::Max(aim, points_.reach_high);
        line.ends[1][k] = coding_.nearest(aim, k, line.p_bits[1]);
        const Floats e = line.ends[1][k] - ideal[1][k];
        cost += d * (a * d + (b + b) * e) + c * e * e;
      }
      cost += shortfall(line.ends[0][last], line.ends[1][last]);
      keep(cost < least, line, best);
      least = hn::Min(least, cost);
    }
    best.estimate = least - explained * splat(1 / (points_.count * coding_.full_weight));
    return best;
  }

  HWY_INLINE Ruler ruler_of(const Line& line) const {
    Ruler ruler{.offset = splat(0)};
    Floats length = splat(0);
    for (int c = 0; c < channels; ++c) {
      ruler.span[c] = line.ends[1][c] - line.ends[0][c];
      ruler.offset -= ruler.span[c] * line.ends[0][c];
      length = mul_add(ruler.span[c], ruler.span[c], length);
    }
    ruler.scale = top_ / hn::Max(length, splat(1));
    return ruler;
  }

  static HWY_INLINE Floats place_on(const Ruler& ruler, const Color& texel) {
    Floats place = ruler.offset;
    for (int c = 0; c < channels; ++c) place = mul_add(texel[c], ruler.span[c], place);
    return place * ruler.scale;
  }

  HWY_INLINE Floats error_at(const Color& texel, const Line& line, const Ruler& ruler,
                             Floats weight) const {
    Floats error = splat(0);
    for (int c = 0; c < channels; ++c) {
      const Floats miss = coding_.miss(texel[c], line.ends[0][c], ruler.span[c], weight);
      error = c == 0 ? miss * miss : mul_add(miss, miss, error);
    }
    return error;
  }

  template <bool with_sums>
  HWY_NOINLINE Floats measure(const Line& line, Sums& result) const {
    const Ruler ruler = ruler_of(line);
    Floats error = shortfall(line.ends[0][last], line.ends[1][last]);
    Sums sums{};
    for (int i = 0; i < points_.count; ++i) {
      const Floats weight = coding_.weight(level_at(place_on(ruler, points_.at[i])));
      error += error_at(points_.at[i], line, ruler, weight);
      if (with_sums) add(points_.at[i], weight, sums);
    }
    if (with_sums) result = sums;
    return error;
  }

  static HWY_INLINE void keep(Mask better, const Line& line, Line& best) {
    for (int end = 0; end < 2; ++end) {
      replace(better, line.p_bits[end], best.p_bits[end]);
      for (int c = 0; c < channels; ++c) replace(better, line.ends[end][c], best.ends[end][c]);
    }
  }

  HWY_NOINLINE void consider(const Sums& guess, std::span<const PBitPair> pairs) {
    const Line line = solve(guess, pairs);
    Sums sums;
    const Floats error = measure<true>(line, sums);
    const Mask better = error < best_error_;
    best_error_ = hn::Min(best_error_, error);
    keep(better, line, best_);
    replace(better, sums.weights, best_sums_.weights);
    replace(better, sums.squares, best_sums_.squares);
    for (int c = 0; c < channels; ++c) replace(better, sums.products[c], best_sums_.products[c]);
  }

  /// Tries the ends' neighbours, moving `count` channels together.
  template <int count>
  HWY_NOINLINE void nudge(int first) {
    Line line = best_;
    std::array<std::array<Color, 3>, 2> near;
    for (int end = 0; end < 2; ++end) {
      for (int move = 0; move < 3; ++move) {
        near[end][move] = line.ends[end];
        for (int c = first; c < first + count && move != 1; ++c) {
          const Floats aim = line.ends[end][c] + splat((move - 1) * coding_.step(c));
          near[end][move][c] = coding_.nearest(aim, c, line.p_bits[end]);
        }
      }
    }
    for (const int moves : {0, 1, 2, 3, 5, 6, 7, 8}) {
      line.ends = {near[0][moves / 3], near[1][moves % 3]};
      const Floats error = measure<false>(line, best_sums_);
      keep(error < best_error_, line, best_);
      best_error_ = hn::Min(best_error_, error);
    }
  }

  HWY_INLINE void assign_levels(bool compares, LaneFits<channels>& fits) const {
    const Ruler ruler = ruler_of(best_);
    Floats total = splat(0);
    for (int i = 0; i < points_.count; ++i) {
      const Floats place = place_on(ruler, points_.at[i]);
      Floats level = level_at(place);
      Floats error = error_at(points_.at[i], best_, ruler, coding_.weight(level));
      if (compares) {
        const Floats other =
            clamp(level + hn::IfThenElse(place < level, splat(-1), splat(1)), top_);
        const Floats other_error = error_at(points_.at[i], best_, ruler, coding_.weight(other));
        replace(other_error < error, other, level);
        error = hn::Min(error, other_error);
      }
      fits.levels[i] = level;
      total += error;
    }
    fits.error = total * splat(1 / (coding_.miss_scale * coding_.miss_scale));
  }

  const Coding coding_;
  const Points<channels>& points_;
  const Floats top_ = splat(coding_.top_level);
  const std::span<const PBitPair> pairs_ = p_bit_pairs(coding_.p_bits);
  Color total_;
  Tile<Floats> places_;
  Line best_;
  Floats best_error_;
  Sums best_sums_;
};

/// Fits a line for each job, through the tiles' channels that `picked` lists.
template <class Coding>
void fit_lines(const Coding& coding, const Picked& picked, const LineEffort& effort,
               std::span<const LineJob<typename Coding::Texel>> jobs, std::span<LineFit> fits) {
  Points<Coding::channels> points;
  LaneFits<Coding::channels> lane_fits{};
  for (const Batch& batch : batches_of(jobs)) {
    load_points(jobs, batch, picked, points);
    LineFitter<Coding>(coding, points).fit(effort, lane_fits);
    store_fits(lane_fits, batch, fits);
  }
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
