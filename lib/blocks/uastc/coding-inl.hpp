// What a line of UASTC decodes to, as ASTC and after a transcoder has made BC7 of it.
#if defined(KILN_BLOCKS_UASTC_CODING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_BLOCKS_UASTC_CODING_INL
#undef KILN_BLOCKS_UASTC_CODING_INL
#else
#define KILN_BLOCKS_UASTC_CODING_INL
#endif

#include "kiln/blocks/points-inl.hpp"
#include "kiln/blocks/uastc/lines.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE::uastc {

using namespace kiln::uastc;

/// One channel's value is `start + slope * weight`, rounded down. All of that is exact.
struct Mix {
  Floats start;
  Floats slope;

  HWY_INLINE Floats at(Floats weight) const { return hn::Floor(hn::MulAdd(slope, weight, start)); }
};

/// ASTC mixes 16 bits, which repeat the endpoints' 8, and keeps the top 8.
HWY_INLINE Mix astc_mix(Floats first, Floats span) {
  return {first * splat(257 / 256.0F) + splat(1 / 512.0F), span * splat(257 / 16384.0F)};
}
HWY_INLINE Mix bc7_mix(Floats first, Floats span) {
  return {first + splat(0.5F), span * splat(1 / 64.0F)};
}

/// For `LineFitter`.
template <int count>
struct AstcCoding {
  using Texel = Rgba8;
  static constexpr int channels = count;
  static constexpr PBits p_bits = PBits::none;
  static constexpr float full_weight = 64;
  static constexpr float miss_scale = 1;

  explicit AstcCoding(const Mode& mode)
      : top_level((1 << mode.level_bits) - 1),
        widening(level_widening(mode.level_bits)),
        spacing(255 / static_cast<float>(mode.endpoint_values - 1)),
        range(&range_of(mode.endpoint_values)) {}

  HWY_INLINE Floats weight(Floats level) const {
    const Floats wide = hn::Floor(level * splat(widening));
    return wide + hn::IfThenElseZero(wide > splat(32), splat(1));
  }
  static HWY_INLINE Floats miss(Floats value, Floats first, Floats span, Floats weight) {
    return value - astc_mix(first, span).at(weight);
  }
  HWY_INLINE Floats nearest(Floats value, int /*channel*/, Floats /*p_bit*/) const {
    return nearest(value);
  }
  HWY_INLINE Floats nearest(Floats value) const {
    return look_up(range->nearest.data(), value + value, 510);
  }
  HWY_INLINE Floats at_most(Floats byte) const { return look_up(range->at_most.data(), byte, 255); }
  HWY_INLINE Floats at_least(Floats byte) const {
    return look_up(range->at_least.data(), byte, 255);
  }
  float step(int /*channel*/) const { return spacing; }

  static HWY_INLINE Floats look_up(const float* table, Floats index, float last) {
    return hn::GatherIndex(floats, table, hn::ConvertTo(ints, clamp(index, splat(last))));
  }

  int top_level;
  float widening;
  float spacing;
  const Range* range;
};

struct Bc7Target {
  int endpoint_bits;  ///< With the p-bit.
  PBits p_bits;
  int level_bits;
};

/// By BC7's mode. None becomes 0 or 4, and the second plane of 5 has 8 bits.
inline constexpr std::array<Bc7Target, 8> bc7_targets{{
    {},
    {7, PBits::shared, 3},
    {5, PBits::none, 2},
    {8, PBits::each, 2},  //
    {},
    {7, PBits::none, 2},
    {8, PBits::each, 4},
    {6, PBits::each, 2},  //
}};

/// The specification's way to BC7.
class Bc7Transcoding {
 public:
  explicit Bc7Transcoding(const Plane& plane) {
    const Bc7Target& target = bc7_targets[plane.mode->bc7_mode];
    const auto codes = static_cast<float>(1 << (plane.second ? 8 : target.endpoint_bits));
    p_bits = target.p_bits;
    adds_alpha_ = plane.mode->bc7_mode == 6 && !plane.has_alpha();
    stride_ = p_bits == PBits::none ? 1 : 2;
    top_code_ = codes / stride_ - 1;
    narrowing_ = (codes - 1) / 255 / stride_;
    widening_ = 256 / codes + 256 / (codes * codes);
    top_level_ = static_cast<float>((1 << target.level_bits) - 1);
  }

  HWY_INLINE Floats endpoint(Floats value, float p_bit) const {
    const Floats code = hn::Floor(value * splat(narrowing_) + splat(0.5F - p_bit / 2));
    const Floats narrow = hn::Min(code, splat(top_code_)) * splat(stride_) + splat(p_bit);
    return hn::Floor(narrow * splat(widening_));
  }

  /// The nearest of BC7's. Two of the 32 levels of 5 bits lie midway, and really go the other way.
  HWY_INLINE Floats weight(Floats astc_weight) const {
    return round_even(round_even(astc_weight * splat(top_level_ / 64)) * splat(64 / top_level_));
  }

  template <size_t channels>
  using Ends = std::array<std::array<Floats, channels>, 2>;

  template <size_t channels>
  HWY_INLINE Ends<channels> ends(const Ends<channels>& astc) const {
    Ends<channels> even;
    Ends<channels> odd;
    std::array<Floats, 2> odd_gains;
    for (int end = 0; end < 2; ++end) {
      odd_gains[end] = splat(adds_alpha_ ? 1 : 0);
      for (size_t c = 0; c < channels; ++c) {
        even[end][c] = endpoint(astc[end][c], 0);
        odd[end][c] = endpoint(astc[end][c], 1);
        odd_gains[end] += (even[end][c] - odd[end][c]) *
                          (even[end][c] + odd[end][c] - astc[end][c] - astc[end][c]);
      }
    }
    if (p_bits == PBits::none) return even;
    if (p_bits == PBits::shared) odd_gains[0] = odd_gains[1] += odd_gains[0];
    for (int end = 0; end < 2; ++end) {
      for (size_t c = 0; c < channels; ++c)
        replace(odd_gains[end] > splat(0), odd[end][c], even[end][c]);
    }
    return even;
  }

  PBits p_bits;

 private:
  bool adds_alpha_;  ///< Which is 255, and so has a say in the p-bits.
  float stride_;
  float top_code_;
  float narrowing_;
  float widening_;
  float top_level_;
};

}  // namespace kiln::HWY_NAMESPACE::uastc
HWY_AFTER_NAMESPACE();

#endif
