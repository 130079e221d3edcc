#include "kiln/recolor/kernels.hpp"

#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kiln/recolor/kernels.cpp"
#include <hwy/foreach_target.h>

#include "kiln/core/simd-inl.hpp"

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

/// `hue` counts sixths of a turn, in -1..5, and is 0 for gray.
void to_hls(ConstRow rgb, int x, Floats& hue, Floats& lightness, Floats& chroma) {
  const Floats r = load(rgb[0] + x);
  const Floats g = load(rgb[1] + x);
  const Floats b = load(rgb[2] + x);
  const Floats top = hn::Max(r, hn::Max(g, b));
  const Floats low = hn::Min(r, hn::Min(g, b));
  lightness = (top + low) * splat(0.5F);
  chroma = top - low;
  const Floats lean = hn::IfThenElse(r == top, g - b, hn::IfThenElse(g == top, b - r, r - g));
  const Floats primary =
      hn::IfThenElse(r == top, splat(0), hn::IfThenElse(g == top, splat(2), splat(4)));
  hue = primary + lean / hn::Max(chroma, splat(1e-9F));
}

/// The most chroma that the double cone allows at a lightness.
Floats room_at(Floats lightness) { return splat(2) * hn::Min(lightness, splat(1) - lightness); }

// Plain enough for the compiler to vectorise for each target.
template <class T>
HWY_INLINE void paint_samples(std::span<const Coat> coats, std::span<T> samples) {
  constexpr float to_16_bits = sizeof(T) == 1 ? 257 : 1;
  std::array<float, 192> values;
  for (size_t first = 0; first < samples.size(); first += values.size()) {
    const size_t count = std::min(values.size(), samples.size() - first);
    for (size_t i = 0; i < count; ++i) values[i] = samples[first + i] * to_16_bits;
    for (const Coat& coat : coats) {
      const uint16_t* layer = coat.layer + first;
      const uint16_t* mask = coat.mask + first;
      // Fetching the layer from memory costs more than the blend.
      uint16_t any = 0;
      for (size_t i = 0; i < count; ++i) any |= mask[i];
      if (any == 0) continue;
      for (size_t i = 0; i < count; ++i) {
        values[i] += (layer[i] - values[i]) * (mask[i] * (1.0F / 65535));
      }
    }
    for (size_t i = 0; i < count; ++i) {
      samples[first + i] = static_cast<T>((values[i] + to_16_bits / 2) * (1 / to_16_bits));
    }
  }
}

}  // namespace

void hue_vectors(ConstRow rgb, Row vectors) {
  for (int x = 0; x < rgb.width; x += lanes()) {
    Floats hue;
    Floats lightness;
    Floats chroma;
    to_hls(rgb, x, hue, lightness, chroma);
    const Floats angle = hue * splat(std::numbers::pi_v<float> / 3);
    store(hn::IfThenElseZero(chroma > splat(0), hn::Cos(floats, angle)), vectors[0] + x);
    store(hn::Sin(floats, angle), vectors[1] + x);
    store(chroma, vectors[2] + x);
  }
}

void shift_hls(Row rgb, const ZoneStats& zone, const ZoneColor& color) {
  const float target = color.hue.value_or(zone.hue) / 60;
  const Floats gray = splat(gray_of(zone.mean));
  for (int x = 0; x < rgb.width; x += lanes()) {
    Floats hue;
    Floats lightness;
    Floats chroma;
    to_hls(rgb, x, hue, lightness, chroma);
    const Floats saturation =
        saturate(chroma / hn::Max(room_at(lightness), splat(1e-9F)) + splat(color.saturation));
    hue = splat(target) + hn::IfThenElseZero(chroma > splat(0), hue - splat(zone.hue / 60));
    lightness = saturate(lightness + splat(color.lightness));
    const Floats reach = saturation * room_at(lightness) * splat(0.5F);
    for (int c = 0; c < 3; ++c) {
      // A channel is at its top within a sixth of a turn of its primary, and at its bottom from
      // two.
      const Floats turns = (hue - splat(2.0F * c)) / splat(6);
      const Floats away = hn::Abs(turns - hn::Round(turns)) * splat(6);
      const Floats value = lightness + reach * (splat(2) * saturate(splat(2) - away) - splat(1));
      store(gray + splat(color.luminosity / 255) + splat(1 + color.contrast / 100) * (value - gray),
            rgb[c] + x);
    }
  }
}

void apply_matrix(Row rgb, const ColorMatrix& matrix) {
  for (int x = 0; x < rgb.width; x += lanes()) {
    const Floats r = load(rgb[0] + x);
    const Floats g = load(rgb[1] + x);
    const Floats b = load(rgb[2] + x);
    for (int c = 0; c < 3; ++c) {
      const Rgb& row = matrix.rows[c];
      store(r * splat(row[0]) + g * splat(row[1]) + b * splat(row[2]) + splat(matrix.offset[c]),
            rgb[c] + x);
    }
  }
}

void paint_8_bits(std::span<const Coat> coats, std::span<uint8_t> samples) {
  paint_samples(coats, samples);
}

void paint_16_bits(std::span<const Coat> coats, std::span<uint16_t> samples) {
  paint_samples(coats, samples);
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HWY_EXPORT(hue_vectors);
HWY_EXPORT(shift_hls);
HWY_EXPORT(apply_matrix);
HWY_EXPORT(paint_8_bits);
HWY_EXPORT(paint_16_bits);

void hue_vectors(ConstRow rgb, Row vectors) { HWY_DYNAMIC_DISPATCH(hue_vectors)(rgb, vectors); }

void shift_hls(Row rgb, const ZoneStats& zone, const ZoneColor& color) {
  HWY_DYNAMIC_DISPATCH(shift_hls)(rgb, zone, color);
}

void apply_matrix(Row rgb, const ColorMatrix& matrix) {
  HWY_DYNAMIC_DISPATCH(apply_matrix)(rgb, matrix);
}

void paint_coats(std::span<const Coat> coats, std::span<uint8_t> samples) {
  HWY_DYNAMIC_DISPATCH(paint_8_bits)(coats, samples);
}

void paint_coats(std::span<const Coat> coats, std::span<uint16_t> samples) {
  HWY_DYNAMIC_DISPATCH(paint_16_bits)(coats, samples);
}

}  // namespace kiln
#endif
