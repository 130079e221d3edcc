#include "kiln/core/rows.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <type_traits>

#include "kiln/core/srgb.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kiln/core/rows.cpp"
#include <hwy/foreach_target.h>

#include "kiln/core/simd-inl.hpp"

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

template <class T>
constexpr float full_scale = std::numeric_limits<T>::max();

template <class T, class Samples>
Floats widen(Samples samples) {
  if constexpr (std::is_same_v<T, float>) {
    return samples;
  } else {
    // A division, since multiplying by the reciprocal would not give exactly 1 for every type.
    return hn::ConvertTo(floats, hn::PromoteTo(ints, samples)) / splat(full_scale<T>);
  }
}

template <class T>
auto narrow(Floats values) {
  if constexpr (std::is_same_v<T, float>) {
    return values;
  } else {
    const Floats scaled = saturate(values) * splat(full_scale<T>) + splat(0.5F);
    return hn::DemoteTo(hn::Rebind<T, FloatTag>(), hn::ConvertTo(ints, scaled));
  }
}

template <class T, int channels>
void load_texels(const T* texels, Row row, int x) {
  const hn::Rebind<T, FloatTag> tag;
  auto r = hn::Zero(tag);
  auto g = r;
  auto b = r;
  auto a = r;
  if constexpr (channels == 1) r = hn::LoadU(tag, texels);
  if constexpr (channels == 2) hn::LoadInterleaved2(tag, texels, r, g);
  if constexpr (channels == 3) hn::LoadInterleaved3(tag, texels, r, g, b);
  if constexpr (channels == 4) hn::LoadInterleaved4(tag, texels, r, g, b, a);
  store(widen<T>(r), row[0] + x);
  if constexpr (channels > 1) store(widen<T>(g), row[1] + x);
  if constexpr (channels > 2) store(widen<T>(b), row[2] + x);
  if constexpr (channels > 3) store(widen<T>(a), row[3] + x);
}

template <class T, int channels>
void store_texels(ConstRow row, int x, T* texels) {
  const hn::Rebind<T, FloatTag> tag;
  const auto at = [&](int channel) HWY_ATTR { return narrow<T>(load(row[channel] + x)); };
  if constexpr (channels == 1) hn::StoreU(at(0), tag, texels);
  if constexpr (channels == 2) hn::StoreInterleaved2(at(0), at(1), tag, texels);
  if constexpr (channels == 3) hn::StoreInterleaved3(at(0), at(1), at(2), tag, texels);
  if constexpr (channels == 4) hn::StoreInterleaved4(at(0), at(1), at(2), at(3), tag, texels);
}

/// Images have no padding, so the last texels of a row pass through this.
template <class T>
using Tail = std::array<T, size_t{4} * Planes::padding>;

template <class T, int channels>
void transfer(const T* texels, Row row) {
  int x = 0;
  for (; x + lanes() <= row.width; x += lanes()) {
    load_texels<T, channels>(texels + x * channels, row, x);
  }
  if (x == row.width) return;
  Tail<T> tail{};
  std::copy_n(texels + x * channels, (row.width - x) * channels, tail.data());
  load_texels<T, channels>(tail.data(), row, x);
}

template <class T, int channels>
void transfer(T* texels, ConstRow row) {
  int x = 0;
  for (; x + lanes() <= row.width; x += lanes()) {
    store_texels<T, channels>(row, x, texels + x * channels);
  }
  if (x == row.width) return;
  Tail<T> tail{};
  store_texels<T, channels>(row, x, tail.data());
  std::copy_n(tail.data(), (row.width - x) * channels, texels + x * channels);
}

template <class T, class AnyImage, class AnyRow>
void transfer_as(AnyImage& image, int y, AnyRow row) {
  auto* texels = image.template row<T>(y);
  switch (image.layout().channel_count()) {
    case 1: return transfer<T, 1>(texels, row);
    case 2: return transfer<T, 2>(texels, row);
    case 3: return transfer<T, 3>(texels, row);
    default: return transfer<T, 4>(texels, row);
  }
}

/// Copies towards whichever of the two is not const.
template <class AnyImage, class AnyRow>
void transfer_row(AnyImage& image, int y, AnyRow row) {
  switch (image.layout().sample) {
    case Sample::u8: return transfer_as<uint8_t>(image, y, row);
    case Sample::u16: return transfer_as<uint16_t>(image, y, row);
    case Sample::f32: return transfer_as<float>(image, y, row);
  }
}

Floats power(Floats base, float exponent) {
  return hn::Exp(floats, hn::Log(floats, base) * splat(exponent));
}

}  // namespace

void load_row(const Image& image, int y, Row row) { transfer_row(image, y, row); }

void store_row(ConstRow row, Image& image, int y) { transfer_row(image, y, row); }

void decode_srgb(Row row) {
  const Floats knee = splat(0.04045F);
  for (int channel = 0; channel < row.channels; ++channel) {
    for (int x = 0; x < row.width; x += lanes()) {
      const Floats v = load(row[channel] + x);
      const Floats curve = power((hn::Max(v, knee) + splat(0.055F)) / splat(1 + 0.055F), 2.4F);
      store(hn::IfThenElse(v <= knee, v / splat(12.92F), curve), row[channel] + x);
    }
  }
}

void encode_srgb(Row row) {
  const Floats knee = splat(0.0031308F);
  for (int channel = 0; channel < row.channels; ++channel) {
    for (int x = 0; x < row.width; x += lanes()) {
      const Floats v = load(row[channel] + x);
      const Floats curve = power(hn::Max(v, knee), 1 / 2.4F) * splat(1.055F) - splat(0.055F);
      store(hn::IfThenElse(v > knee, curve, v * splat(12.92F)), row[channel] + x);
    }
  }
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

HWY_EXPORT(load_row);
HWY_EXPORT(store_row);
HWY_EXPORT(decode_srgb);
HWY_EXPORT(encode_srgb);

namespace {

/// For bytes, a table is several times faster than the vectorised curve.
void load_srgb_bytes(const Image& image, int y, Row row) {
  static const auto linear = [] {
    std::array<float, 256> table{};
    for (int i = 0; i < 256; ++i) table[i] = static_cast<float>(srgb_to_linear(i / 255.0));
    return table;
  }();
  const ptrdiff_t step = image.layout().channel_count();
  for (int channel = 0; channel < image.layout().color_count(); ++channel) {
    const uint8_t* samples = image.row(y) + channel;
    float* values = row[channel];
    for (int x = 0; x < row.width; ++x) values[x] = linear[samples[x * step]];
  }
}

}  // namespace

void load_row(const Image& image, int y, Row row) { HWY_DYNAMIC_DISPATCH(load_row)(image, y, row); }

void store_row(ConstRow row, Image& image, int y) {
  HWY_DYNAMIC_DISPATCH(store_row)(row, image, y);
}

void decode_srgb(Row row) { HWY_DYNAMIC_DISPATCH(decode_srgb)(row); }

void encode_srgb(Row row) { HWY_DYNAMIC_DISPATCH(encode_srgb)(row); }

void load_linear_row(const Image& image, int y, Row row) {
  const Layout& layout = image.layout();
  const bool srgb = layout.content == Content::srgb_color;
  if (srgb && layout.sample == Sample::u8) {
    if (layout.has_alpha()) load_row(image, y, row);
    load_srgb_bytes(image, y, row);
    return;
  }
  load_row(image, y, row);
  if (srgb) decode_srgb(row.slice(0, layout.color_count()));
}

void expand_to_rgba(Channels channels, Row row) {
  const Layout layout{.channels = channels};
  if (channels == Channels::gray_alpha) std::copy_n(row[1], row.width, row[3]);
  if (!layout.has_alpha()) std::fill_n(row[3], row.width, 1.0F);
  if (channels == Channels::rg) std::fill_n(row[2], row.width, 0.0F);
  if (layout.is_gray()) {
    std::copy_n(row[0], row.width, row[1]);
    std::copy_n(row[0], row.width, row[2]);
  }
}

void load_rgba_row(const Image& image, int y, Row row) {
  load_row(image, y, row);
  expand_to_rgba(image.layout().channels, row);
}

}  // namespace kiln
#endif
