#include "kiln/texture/resample_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kiln/texture/resample_kernels.cpp"
#include <hwy/foreach_target.h>

#include "kiln/core/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {

/// The weight of a transparent texel: too little to tint a visible one, yet enough to divide by.
constexpr float least_weight = 0x1p-40F;

void apply_taps(const float* source, const Taps& taps, float* target) {
  const auto width = static_cast<int>(taps.first.size());
  if (!taps.halves) {
    for (int x = 0; x < width; ++x) {
      float total = 0;
      for (int k = 0; k < taps.count; ++k) total += taps.of(x)[k] * source[taps.first[x] + k];
      target[x] = total;
    }
    return;
  }
  for (int x = 0; x < width; x += lanes()) {
    Floats total = splat(0);
    for (int k = 0; k < taps.count; k += 2) {
      Floats even;
      Floats odd;
      hn::LoadInterleaved2(floats, source + taps.first[x] + k, even, odd);
      total = total + even * splat(taps.weights[k]) + odd * splat(taps.weights[k + 1]);
    }
    store(total, target + x);
  }
}

void add_scaled(ConstRow row, float weight, Row sum) {
  for (int channel = 0; channel < row.channels; ++channel) {
    for (int x = 0; x < row.width; x += lanes()) {
      store(load(sum[channel] + x) + load(row[channel] + x) * splat(weight), sum[channel] + x);
    }
  }
}

void weight_by_opacity(Row row) {
  const int colors = row.channels - 1;
  for (int x = 0; x < row.width; x += lanes()) {
    const Floats weight = hn::Max(load(row[colors] + x), splat(least_weight));
    store(weight, row[colors] + x);
    for (int c = 0; c < colors; ++c) store(load(row[c] + x) * weight, row[c] + x);
  }
}

void remove_opacity_weight(Row row) {
  const int colors = row.channels - 1;
  for (int x = 0; x < row.width; x += lanes()) {
    const Floats weight = load(row[colors] + x);
    store(hn::IfThenElseZero(weight > splat(2 * least_weight), weight), row[colors] + x);
    for (int c = 0; c < colors; ++c) store(load(row[c] + x) / weight, row[c] + x);
  }
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HWY_EXPORT(apply_taps);
HWY_EXPORT(add_scaled);
HWY_EXPORT(weight_by_opacity);
HWY_EXPORT(remove_opacity_weight);

void apply_taps(const float* source, const Taps& taps, float* target) {
  HWY_DYNAMIC_DISPATCH(apply_taps)(source, taps, target);
}

void add_scaled(ConstRow row, float weight, Row sum) {
  HWY_DYNAMIC_DISPATCH(add_scaled)(row, weight, sum);
}

void weight_by_opacity(Row row) { HWY_DYNAMIC_DISPATCH(weight_by_opacity)(row); }

void remove_opacity_weight(Row row) { HWY_DYNAMIC_DISPATCH(remove_opacity_weight)(row); }

}  // namespace kiln
#endif
