#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "kiln/core/bytes.hpp"

namespace kiln {

enum class Channels { gray, gray_alpha, rg, rgb, rgba };

/// Integer samples stand for 0..1. Ordered by precision.
enum class Sample { u8, u16, f32 };

/// What the channels other than alpha mean. It decides how they are filtered and tagged.
enum class Content { srgb_color, linear_color, data, normals };

/// What alpha means, where there is one. It is never premultiplied.
enum class Alpha { opacity, data };

std::string_view name_of(Channels channels);
std::string_view name_of(Sample sample);
std::string_view name_of(Content content);

struct Layout {
  Channels channels = Channels::rgba;
  Sample sample = Sample::u8;
  Content content = Content::srgb_color;
  Alpha alpha = Alpha::opacity;

  int channel_count() const;
  int color_count() const { return channel_count() - (has_alpha() ? 1 : 0); }
  size_t sample_bytes() const;
  size_t texel_bytes() const { return sample_bytes() * channel_count(); }
  bool has_alpha() const { return channels == Channels::gray_alpha || channels == Channels::rgba; }
  bool has_opacity() const { return has_alpha() && alpha == Alpha::opacity; }
  bool is_gray() const { return channels == Channels::gray || channels == Channels::gray_alpha; }
  bool is_color() const {
    return content == Content::srgb_color || content == Content::linear_color;
  }

  Layout with(Channels other) const { return {other, sample, content, alpha}; }
  Layout with(Sample other) const { return {channels, other, content, alpha}; }
  Layout with(Content other) const { return {channels, sample, other, alpha}; }
  Layout with(Alpha other) const { return {channels, sample, content, other}; }
  Layout without_alpha() const;

  bool operator==(const Layout&) const = default;
};

/// Gray, gray with alpha, RGB or RGBA: what 1 to 4 channels mean in a picture file.
Channels picture_channels(int count);

inline constexpr int64_t max_image_side = 32768;
inline constexpr int64_t max_image_texels = int64_t{1} << 28;

/// Throws unless an image may have this size. Decoders call it on what a header declares.
void check_image_size(int64_t width, int64_t height);

/// Interleaved texels, row 0 on top, without padding.
class Image {
 public:
  Image() = default;
  /// All zero. The size is checked before anything is allocated.
  Image(int width, int height, Layout layout);
  /// Takes over texels that are already laid out so.
  Image(int width, int height, Layout layout, Bytes texels);

  int width() const { return width_; }
  int height() const { return height_; }
  const Layout& layout() const { return layout_; }
  size_t texel_count() const { return static_cast<size_t>(width_) * height_; }
  size_t row_bytes() const { return layout_.texel_bytes() * width_; }

  /// These change what the samples mean, and none of their values.
  void reinterpret(Content content) { layout_.content = content; }
  void reinterpret(Alpha alpha) { layout_.alpha = alpha; }

  std::span<uint8_t> bytes() { return bytes_; }
  ByteView bytes() const { return bytes_; }

  /// `T` is the sample type, or `uint8_t` for raw bytes.
  template <class T = uint8_t>
  T* texel(int x, int y) {
    return reinterpret_cast<T*>(bytes_.data() + offset(x, y));
  }
  template <class T = uint8_t>
  const T* texel(int x, int y) const {
    return reinterpret_cast<const T*>(bytes_.data() + offset(x, y));
  }
  template <class T = uint8_t>
  T* row(int y) {
    return texel<T>(0, y);
  }
  template <class T = uint8_t>
  const T* row(int y) const {
    return texel<T>(0, y);
  }

  /// One stored value, whatever the sample type. Loops over whole images use rows.hpp.
  float value(int x, int y, int channel) const;

  bool operator==(const Image&) const = default;

 private:
  size_t offset(int x, int y) const { return (static_cast<size_t>(y) * width_ + x) * texel_bytes_; }

  int width_ = 0;
  int height_ = 0;
  Layout layout_;
  size_t texel_bytes_ = 0;
  Bytes bytes_;
};

}  // namespace kiln
