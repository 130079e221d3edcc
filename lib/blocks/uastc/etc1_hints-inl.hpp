// A transcoder's ETC1 has the mean colours of the decoded halves as its bases, moved by a bias. It
// takes everything else but the selectors from the hints.
#if defined(KILN_BLOCKS_UASTC_ETC1_HINTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_BLOCKS_UASTC_ETC1_HINTS_INL
#undef KILN_BLOCKS_UASTC_ETC1_HINTS_INL
#else
#define KILN_BLOCKS_UASTC_ETC1_HINTS_INL
#endif

#include "kiln/blocks/etc/ramp-inl.hpp"
#include "kiln/blocks/uastc/format.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE::etc {

struct HintEffort {
  int tables;  ///< Up to `HintedHalf::most_tables`.
  int starts;  ///< Further biases to start from, for the best orientation and mode.
};

/// A bias's steps plus 2, in two bits for each channel of each half, above its own five bits.
inline constexpr std::array<int32_t, 32> bias_words = [] {
  std::array<int32_t, 32> words{};
  for (int bias = 0; bias < 32; ++bias) {
    words[bias] = bias;
    for (int i = 0; i < 6; ++i)
      words[bias] |= (kiln::uastc::etc1_bias_step(bias, i / 3, i % 3) + 2) << (5 + 2 * i);
  }
  return words;
}();

struct Etc1Hints {
  Floats cost;
  Floats flipped;
  Floats differential;
  Ints bias_word;
  std::array<Floats, 2> tables;

  HWY_INLINE void keep_better(const Etc1Hints& other) {
    const Mask better = other.cost < cost;
    replace(better, other.cost, cost);
    replace(better, other.flipped, flipped);
    replace(better, other.differential, differential);
    replace(better, other.bias_word, bias_word);
    replace(better, other.tables, tables);
  }
};

/// One half of a block, whose selectors follow its decoded texels, and whose error is to its
/// source.
class HintedHalf {
 public:
  static constexpr int most_tables = 5;

  HWY_NOINLINE HintedHalf(const Colors& source, const Colors& decoded, int half, Mask flipped,
                          int tables)
      : tables_(tables), texels_(half_of(source, half, flipped)) {
    const Half decodes = half_of(decoded, half, flipped);
    decoded_mean_ = mean_of(decodes);
    Floats low = splat(255);
    Floats high = splat(0);
    for (int i = 0; i < 8; ++i) {
      lumas_[i] = luma_of(decodes[i]);
      low = hn::Min(low, lumas_[i]);
      high = hn::Max(high, lumas_[i]);
    }

    first_table_ = first_table(high - low, tables);
    for (int t = 0; t < tables; ++t)
      steps_[t] = steps_of(first_table_ + splat(static_cast<float>(t)));
  }

  /// Before the bias.
  HWY_INLINE Floats code(int channel, const Grid& grid) const {
    // The specification's integer division, with room for the rounding of the product.
    return hn::Floor((decoded_mean_[channel] * grid.top + splat(127.55F)) * splat(1.0F / 255));
  }

  /// The least error of any table. Also gives that table, and the base that would suit its
  /// selectors.
  HWY_INLINE Floats error(const Rgb& base, Floats& table, Rgb& ideal) const {
    Floats least = splat(no_fit);
    for (int t = 0; t < tables_; ++t) {
      Rgb misses{};
      const Floats error = measure(base, steps_[t], misses);
      replace(error < least, first_table_ + splat(static_cast<float>(t)), table);
      for (int c = 0; c < 3; ++c)
        replace(error < least, base[c] + misses[c] * splat(0.125F), ideal[c]);
      least = hn::Min(least, error);
    }
    return least;
  }

 private:
  /// What transcoders choose selectors by.
  static HWY_INLINE Floats luma_of(const Rgb& color) {
    return dot(color, {splat(54 / 256.0F), splat(183 / 256.0F), splat(19 / 256.0F)});
  }

  /// Also adds up what each channel misses by.
  HWY_INLINE Floats measure(const Rgb& base, const Steps& steps, Rgb& misses) const {
    const std::array rising{hn::Neg(steps.large), hn::Neg(steps.small), steps.small, steps.large};
    std::array<Rgb, 4> palette;
    for (int s = 0; s < 4; ++s) {
      for (int c = 0; c < 3; ++c) palette[s][c] = clamp(base[c] + rising[s], splat(255));
    }
    std::array<Floats, 3> borders;
    for (int s = 0; s < 3; ++s)
      borders[s] = (luma_of(palette[s]) + luma_of(palette[s + 1])) * splat(0.5F);
    Floats squares = splat(0);
    for (int i = 0; i < 8; ++i) {
      Rgb shown = palette[0];
      for (int s = 0; s < 3; ++s) replace(lumas_[i] >= borders[s], palette[s + 1], shown);
      for (int c = 0; c < 3; ++c) {
        const Floats miss = texels_[i][c] - shown[c];
        misses[c] += miss;
        squares = hn::MulAdd(miss, miss, squares);
      }
    }
    return squares;
  }

  int tables_;
  Half texels_;
  Rgb decoded_mean_;

  std::array<Floats, 8> lumas_;
  Floats first_table_;
  std::array<Steps, most_tables> steps_;
};

/// Finds the bias and the tables for one orientation.
class BiasSearch {
 public:
  /// Lanes without `has_bias` are of modes that have none.
  HWY_INLINE BiasSearch(const Colors& source, const Colors& decoded, Mask has_bias, Floats flipped,
                        int tables)
      : halves_{HintedHalf(source, decoded, 0, flipped > splat(0), tables),
                HintedHalf(source, decoded, 1, flipped > splat(0), tables)},
        has_bias_(has_bias),
        flipped_(flipped) {}

  /// Tries a bias, and then the one that best suits the selectors which it gave.
  HWY_NOINLINE void search(Floats differential, int start, Etc1Hints& best) const {
    const Grid grid = grid_of(differential > splat(0));
    Etc1Hints hints{.flipped = flipped_,
                    .differential = differential,
                    .bias_word = hn::Set(ints, bias_words[start])};
    for (const bool is_last : {false, true}) {
      std::array<Rgb, 2> base;
      for (int c = 0; c < 3; ++c) {
        const auto code = [&](int h) HWY_ATTR {
          const Ints step =
              hn::ShiftRightSame(hints.bias_word, 5 + 6 * h + 2 * c) & hn::Set(ints, 3);
          return biased(h, c, hn::ConvertTo(floats, step) - splat(2), grid);
        };
        base[0][c] = grid.widen(code(0));
        base[1][c] = grid.widen(within_reach(code(0), code(1), differential));
      }
      std::array<Rgb, 2> ideal = base;
      hints.cost = halves_[0].error(base[0], hints.tables[0], ideal[0]) +
                   halves_[1].error(base[1], hints.tables[1], ideal[1]);
      best.keep_better(hints);
      if (!is_last) hints.bias_word = nearest_bias(ideal, grid, differential);
    }
  }

 private:
  HWY_INLINE Floats biased(int half, int channel, Floats step, const Grid& grid) const {
    const Floats code = halves_[half].code(channel, grid);
    Floats moved = hn::Clamp(code, splat(1), grid.top - splat(1)) + step;
    replace(moved < splat(0), splat(3), moved);
    return hn::IfThenElse(has_bias_, moved, code);
  }

  static HWY_INLINE Floats within_reach(Floats first, Floats second, Floats differential) {
    return hn::IfThenElse(differential > splat(0),
                          hn::Clamp(second, first - splat(4), first + splat(3)), second);
  }

  HWY_INLINE Ints nearest_bias(const std::array<Rgb, 2>& ideal, const Grid& grid,
                               Floats differential) const {
    // By channel, and by the two halves' steps.
    std::array<std::array<Floats, 16>, 3> costs;
    for (int c = 0; c < 3; ++c) {
      std::array<Floats, 4> seconds;
      for (int k = 0; k < 4; ++k) seconds[k] = biased(1, c, splat(static_cast<float>(k - 2)), grid);
      for (int j = 0; j < 4; ++j) {
        const Floats first = biased(0, c, splat(static_cast<float>(j - 2)), grid);
        const Floats d = grid.widen(first) - ideal[0][c];
        // Halves take two steps only together.
        for (int k = j == 0 ? 0 : 1; k < (j == 0 ? 1 : 4); ++k) {
          const Floats e = grid.widen(within_reach(first, seconds[k], differential)) - ideal[1][c];
          costs[c][4 * j + k] = d * d + e * e;
        }
      }
    }
    // Positive floats sort as their bits do, and the lowest five name the bias.
    Ints best = hn::Set(ints, std::numeric_limits<int32_t>::max());
    HWY_UNROLL(32)
    for (const int32_t word : bias_words) {
      const auto cost = [&](int c) HWY_ATTR {
        return costs[c][4 * (word >> (5 + 2 * c) & 3) + (word >> (11 + 2 * c) & 3)];
      };
      const Ints bits = hn::BitCast(ints, cost(0) + cost(1) + cost(2));
      best = hn::Min(best, hn::AndNot(hn::Set(ints, 31), bits) | hn::Set(ints, word & 31));
    }
    return hn::GatherIndex(ints, bias_words.data(), best & hn::Set(ints, 31));
  }

  std::array<HintedHalf, 2> halves_;
  Mask has_bias_;
  Floats flipped_;
};

inline Etc1Hints search_etc1_hints(const Colors& source, const Colors& decoded, Mask has_bias,
                                   const HintEffort& effort) {
  constexpr int no_steps = 13;
  Etc1Hints best{splat(no_fit)};
  for (const float flipped : {0.0F, 1.0F}) {
    const BiasSearch search(source, decoded, has_bias, splat(flipped), effort.tables);
    search.search(splat(1), no_steps, best);
    search.search(splat(0), no_steps, best);
  }
  if (effort.starts == 0) return best;
  // Both halves a step darker or brighter, and then one of them.
  constexpr std::array starts{0, 26, 27, 29, 30, 31, 28, 10};
  const BiasSearch search(source, decoded, has_bias, best.flipped, effort.tables);
  for (int i = 0; i < effort.starts; ++i) search.search(best.differential, starts[i], best);
  return best;
}

}  // namespace kiln::HWY_NAMESPACE::etc
HWY_AFTER_NAMESPACE();

#endif
