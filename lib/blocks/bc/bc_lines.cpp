#include "kiln/blocks/bc/bc_lines.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kiln/blocks/bc/bc_lines.cpp"
#include <hwy/foreach_target.h>

#include "kiln/blocks/line_fit-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {

/// Bytes that are stored in fewer bits, and widened by repeating their top bits.
class NarrowBytes {
 public:
  NarrowBytes(int bits, bool has_p_bit)
      : stride_(has_p_bit ? 2 : 1),
        top_((1 << bits) - 1),
        scale_((top_ + 1 - 1 / stride_) / 255),
        widening_(widening_of((top_ + 1) * stride_)) {}

  HWY_INLINE Floats nearest(Floats value, Floats p_bit) const {
    const Floats code = round_even(clamp(value * splat(scale_) - p_bit * splat(0.5F), splat(top_)));
    return hn::Floor(hn::MulAdd(code, splat(stride_), p_bit) * splat(widening_));
  }
  float step() const { return 1 / scale_; }

 private:
  static float widening_of(float codes) { return 256 / codes + 256 / (codes * codes); }

  float stride_;
  float top_;
  float scale_;
  float widening_;
};

/// The weights of BC6H and BC7: 64ths, as evenly spaced as they can be.
struct BptcLevels {
  explicit BptcLevels(int bits) : top_level((1 << bits) - 1), spacing(full_weight / top_level) {}

  HWY_INLINE Floats weight(Floats level) const { return hn::Round(level * splat(spacing)); }

  static constexpr float full_weight = 64;
  static constexpr float miss_scale = 1;
  int top_level;
  float spacing;
};

template <int count>
struct Bc7Coding : BptcLevels {
  using Texel = Rgba8;
  static constexpr int channels = count;

  explicit Bc7Coding(const Bc7Line& line)
      : BptcLevels(line.level_bits),
        p_bits(line.p_bits),
        bytes(line.endpoint_bits, p_bits != PBits::none) {}

  static HWY_INLINE Floats miss(Floats value, Floats first, Floats span, Floats weight) {
    // The 128th makes halves round up, as in the decoder.
    return value -
           hn::Round(hn::MulAdd(span * splat(1 / 64.0F), weight, first + splat(1 / 128.0F)));
  }
  HWY_INLINE Floats nearest(Floats value, int /*channel*/, Floats p_bit) const {
    return bytes.nearest(value, p_bit);
  }
  float step(int /*channel*/) const { return bytes.step(); }

  PBits p_bits;
  NarrowBytes bytes;
};

/// The levels of BC1 to BC5. GPUs round them in different ways, so they are taken as exact.
struct EvenLevels {
  using Texel = Rgba8;
  static constexpr PBits p_bits = PBits::none;

  explicit EvenLevels(int levels)
      : top_level(levels - 1), full_weight(top_level), miss_scale(top_level) {}

  static HWY_INLINE Floats weight(Floats level) { return level; }
  HWY_INLINE Floats miss(Floats value, Floats first, Floats span, Floats weight) const {
    const Floats scale = splat(miss_scale);
    return hn::NegMulAdd(span, weight, hn::MulSub(value, scale, first * scale));
  }

  int top_level;
  float full_weight;
  float miss_scale;
};

struct Bc1Coding : EvenLevels {
  static constexpr int channels = 3;
  using EvenLevels::EvenLevels;

  HWY_INLINE Floats nearest(Floats value, int channel, Floats /*p_bit*/) const {
    return bytes[channel % 2].nearest(value, splat(0));
  }
  float step(int channel) const { return bytes[channel % 2].step(); }

  std::array<NarrowBytes, 2> bytes{{{5, false}, {6, false}}};
};

struct Bc4Coding : EvenLevels {
  static constexpr int channels = 1;
  using EvenLevels::EvenLevels;

  static HWY_INLINE Floats nearest(Floats value, int /*channel*/, Floats /*p_bit*/) {
    return round_even(clamp(value, splat(255)));
  }
  static float step(int /*channel*/) { return 1; }
};

struct Bc6hCoding : BptcLevels {
  using Texel = Rgba16;
  static constexpr int channels = 3;
  static constexpr PBits p_bits = PBits::none;

  Bc6hCoding(int endpoint_bits, int level_bits)
      : BptcLevels(level_bits), cell(0x10000 >> endpoint_bits), middle(0x8000 >> endpoint_bits) {}

  static HWY_INLINE Floats miss(Floats value, Floats first, Floats span, Floats weight) {
    return hn::NegMulAdd(span * splat(1 / 64.0F), weight, value - first);
  }
  /// An endpoint decodes to the middle of its cell, but the first and last to the range's ends.
  HWY_INLINE Floats nearest(Floats value, int /*channel*/, Floats /*p_bit*/) const {
    const Floats code = round_even((clamp(value, splat(0xFFFF)) - splat(middle)) * splat(1 / cell));
    const Floats inner = code * splat(cell) + splat(middle);
    return hn::IfThenElse(inner < splat(0x10000 - cell), hn::IfThenElseZero(code > splat(0), inner),
                          splat(0xFFFF));
  }
  float step(int /*channel*/) const { return cell; }

  float cell;
  float middle;
};

void fit_bc7_lines(const Bc7Line& line, const LineEffort& effort,
                   std::span<const LineJob<Rgba8>> jobs, std::span<LineFit> fits) {
  switch (line.channels) {
    case 1: return fit_lines(Bc7Coding<1>(line), line.picked, effort, jobs, fits);
    case 3: return fit_lines(Bc7Coding<3>(line), line.picked, effort, jobs, fits);
    default: return fit_lines(Bc7Coding<4>(line), line.picked, effort, jobs, fits);
  }
}

void fit_bc1_lines(int levels, const LineEffort& effort, std::span<const LineJob<Rgba8>> jobs,
                   std::span<LineFit> fits) {
  fit_lines(Bc1Coding(levels), in_order, effort, jobs, fits);
}

void fit_bc4_lines(int channel, int levels, const LineEffort& effort,
                   std::span<const LineJob<Rgba8>> jobs, std::span<LineFit> fits) {
  fit_lines(Bc4Coding(levels), {static_cast<uint8_t>(channel)}, effort, jobs, fits);
}

void fit_bc6h_lines(int endpoint_bits, int level_bits, const LineEffort& effort,
                    std::span<const LineJob<Rgba16>> jobs, std::span<LineFit> fits) {
  fit_lines(Bc6hCoding(endpoint_bits, level_bits), in_order, effort, jobs, fits);
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HWY_EXPORT(fit_bc7_lines);
HWY_EXPORT(fit_bc1_lines);
HWY_EXPORT(fit_bc4_lines);
HWY_EXPORT(fit_bc6h_lines);

void fit_bc7_lines(const Bc7Line& line, const LineEffort& effort,
                   std::span<const LineJob<Rgba8>> jobs, std::span<LineFit> fits) {
  HWY_DYNAMIC_DISPATCH(fit_bc7_lines)(line, effort, jobs, fits);
}

void fit_bc1_lines(int levels, const LineEffort& effort, std::span<const LineJob<Rgba8>> jobs,
                   std::span<LineFit> fits) {
  HWY_DYNAMIC_DISPATCH(fit_bc1_lines)(levels, effort, jobs, fits);
}

void fit_bc4_lines(int channel, int levels, const LineEffort& effort,
                   std::span<const LineJob<Rgba8>> jobs, std::span<LineFit> fits) {
  HWY_DYNAMIC_DISPATCH(fit_bc4_lines)(channel, levels, effort, jobs, fits);
}

void fit_bc6h_lines(int endpoint_bits, int level_bits, const LineEffort& effort,
                    std::span<const LineJob<Rgba16>> jobs, std::span<LineFit> fits) {
  HWY_DYNAMIC_DISPATCH(fit_bc6h_lines)(endpoint_bits, level_bits, effort, jobs, fits);
}

}  // namespace kiln
#endif
