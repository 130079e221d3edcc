// The four colours that a texel of ETC2 chooses from, in all modes but the planar one.
#if defined(KILN_BLOCKS_ETC_PALETTE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_BLOCKS_ETC_PALETTE_INL
#undef KILN_BLOCKS_ETC_PALETTE_INL
#else
#define KILN_BLOCKS_ETC_PALETTE_INL
#endif

#include <span>

#include "kiln/blocks/etc/format.hpp"
#include "kiln/blocks/etc/lanes-inl.hpp"

// Colours and errors here are whole numbers under 2^24. So they are exact, and it makes no
// difference whether a target fuses `MulAdd`.
HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE::etc {

using namespace kiln::etc;

using Rgb = std::array<Floats, 3>;
using Colors = std::array<Rgb, 16>;

HWY_INLINE Floats dot(const Rgb& a, const Rgb& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
HWY_INLINE Floats gray_of(const Rgb& color) {
  return (color[0] + color[1] + color[2]) * splat(1.0F / 3);
}

/// The values that a channel of so many bits can have.
struct Grid {
  Floats top;    ///< The highest code.
  Floats scale;  ///< Multiplying by this and rounding down repeats a code's bits.

  explicit Grid(int bits)
      : top(splat(static_cast<float>((1 << bits) - 1))),
        scale(
            splat(static_cast<float>((1 << bits) + 1) * 256 / static_cast<float>(1 << 2 * bits))) {}

  Floats widen(Floats code) const { return hn::Floor(code * scale); }
  Rgb widen(const Rgb& code) const { return {widen(code[0]), widen(code[1]), widen(code[2])}; }
  /// Not clamped.
  Floats code_of(Floats value) const { return round_even(value * (top * splat(1.0F / 255))); }
};

/// Which texels chose a colour.
struct Votes {
  Floats count;
  Rgb sum;

  /// Their squared error in one channel if it were `value`, less their own squares.
  Floats cost(int channel, Floats value) const {
    const Floats shown = clamp(value, splat(255));
    return shown * (count * shown - (sum[channel] + sum[channel]));
  }
};

template <size_t N>
std::array<Votes, 4> count_votes(const std::array<Rgb, N>& texels,
                                 const std::array<Ints, N>& selectors) {
  std::array<Votes, 4> all;
  for (int s = 0; s < 4; ++s) {
    Votes votes{};
    for (size_t i = 0; i < N; ++i) {
      const Mask chosen = hn::RebindMask(floats, selectors[i] == hn::Set(ints, s));
      votes.count += hn::IfThenElseZero(chosen, splat(1));
      for (int c = 0; c < 3; ++c) votes.sum[c] += hn::IfThenElseZero(chosen, texels[i][c]);
    }
    all[s] = votes;
  }
  return all;
}

class Palette {
 public:
  /// Sets a selector's colour to `base` plus a gray.
  void set(int selector, const Rgb& base, Floats step) {
    Rgb color;
    for (int c = 0; c < 3; ++c) {
      color[c] = clamp(base[c] + step, splat(255));
      slopes_[selector][c] = color[c] * splat(-8);
    }
    offsets_[selector] = dot(color, color) * splat(4) + splat(static_cast<float>(selector));
  }

  /// The squared error of the texels, less their own squares, which no choice changes.
  template <size_t N>
  Floats cost(const std::array<Rgb, N>& texels) const {
    Floats sum = splat(0);
    for (const Rgb& texel : texels) sum += hn::Floor(best_key(texel) * splat(0.25F));
    return sum;
  }

  Ints selector(const Rgb& texel) const {
    return hn::And(whole(best_key(texel)), hn::Set(ints, 3));
  }

  template <size_t N>
  std::array<Votes, 4> vote(const std::array<Rgb, N>& texels) const {
    std::array<Ints, N> selectors;
    for (size_t i = 0; i < N; ++i) selectors[i] = selector(texels[i]);
    return count_votes(texels, selectors);
  }

 private:
  /// Four times the nearest colour's cost, plus its selector.
  Floats best_key(const Rgb& texel) const {
    std::array<Floats, 4> keys = offsets_;
    for (int s = 0; s < 4; ++s) {
      for (int c = 0; c < 3; ++c) keys[s] = hn::MulAdd(slopes_[s][c], texel[c], keys[s]);
    }
    return hn::Min(hn::Min(keys[0], keys[1]), hn::Min(keys[2], keys[3]));
  }

  std::array<Rgb, 4> slopes_;
  std::array<Floats, 4> offsets_;
};

/// A selector's two bits, for the texel at `place` down the columns.
HWY_INLINE Ints selector_bits(Ints selector, int place) {
  const Ints spread = hn::Or(selector, hn::ShiftLeft<15>(selector));
  return hn::ShiftLeftSame(hn::And(spread, hn::Set(ints, 0x10001)), place);
}

/// Bits `top` down to `bottom` of a whole number.
HWY_INLINE Ints bits_of(Floats value, int top, int bottom) {
  return hn::And(hn::ShiftRightSame(whole(value), bottom),
                 hn::Set(ints, (2 << (top - bottom)) - 1));
}

// T, H and planar blocks are differential ones in which a channel's byte overflows: its top five
// bits plus its low three, which are signed, are outside 0..31. These set the bits left free for
// it.

/// Of the byte at `bottom`, bit 7 is free.
HWY_INLINE void keep_in_range(Encoding& block, int bottom) {
  block.put(hn::And(hn::ShiftRightSame(block.high, bottom - 30), hn::Set(ints, 1)), bottom + 7);
}

/// Of the byte at `bottom`, bits 7 to 5 and bit 2 are free.
HWY_INLINE void overflow(Encoding& block, int bottom) {
  const Ints three = hn::Set(ints, 3);
  const Ints sum = hn::And(hn::ShiftRightSame(block.high, bottom - 29), three) +
                   hn::And(hn::ShiftRightSame(block.high, bottom - 32), three);
  block.put(hn::IfThenElse(sum > three, hn::Set(ints, 0xE0), hn::Set(ints, 0x04)), bottom);
}

}  // namespace kiln::HWY_NAMESPACE::etc
HWY_AFTER_NAMESPACE();

#endif
