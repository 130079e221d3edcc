#include "kiln/core/image.hpp"

#include "kiln/core/error.hpp"

namespace kiln {

std::string_view name_of(Channels channels) {
  switch (channels) {
    case Channels::gray: return "gray";
    case Channels::gray_alpha: return "gray+alpha";
    case Channels::rg: return "rg";
    case Channels::rgb: return "rgb";
    case Channels::rgba: break;
  }
  return "rgba";
}

std::string_view name_of(Sample sample) {
  switch (sample) {
    case Sample::u8: return "8-bit";
    case Sample::u16: return "16-bit";
    case Sample::f32: break;
  }
  return "float";
}

std::string_view name_of(Content content) {
  switch (content) {
    case Content::srgb_color: return "srgb";
    case Content::linear_color: return "linear";
    case Content::data: return "data";
    case Content::normals: break;
  }
  return "normals";
}

int Layout::channel_count() const {
  switch (channels) {
    case Channels::gray: return 1;
    case Channels::gray_alpha:
    case Channels::rg: return 2;
    case Channels::rgb: return 3;
    case Channels::rgba: break;
  }
  return 4;
}

size_t Layout::sample_bytes() const {
  switch (sample) {
    case Sample::u8: return 1;
    case Sample::u16: return 2;
    case Sample::f32: break;
  }
  return 4;
}

Layout Layout::without_alpha() const {
  if (!has_alpha()) return *this;
  return with(is_gray() ? Channels::gray : Channels::rgb);
}

Channels picture_channels(int count) {
  switch (count) {
    case 1: return Channels::gray;
    case 2: return Channels::gray_alpha;
    case 3: return Channels::rgb;
    default: return Channels::rgba;
  }
}

void check_image_size(int64_t width, int64_t height) {
  if (width <= 0 || height <= 0) {
    fail(ErrorKind::invalid, "an image of {}x{} has no pixels", width, height);
  }
  if (width > max_image_side || height > max_image_side || width * height > max_image_texels) {
    fail(ErrorKind::limit,
         "an image of {}x{} is too large; the limits are {} a side and 2^28 pixels", width, height,
         max_image_side);
  }
}

Image::Image(int width, int height, Layout layout) : Image(width, height, layout, {}) {}

Image::Image(int width, int height, Layout layout, Bytes texels)
    : width_(width),
      height_(height),
      layout_(layout),
      texel_bytes_(layout.texel_bytes()),
      bytes_(std::move(texels)) {
  check_image_size(width, height);
  bytes_.resize(texel_count() * texel_bytes_);
}

float Image::value(int x, int y, int channel) const {
  switch (layout_.sample) {
    case Sample::u8: return static_cast<float>(texel(x, y)[channel]) / 255.0F;
    case Sample::u16: return static_cast<float>(texel<uint16_t>(x, y)[channel]) / 65535.0F;
    case Sample::f32: break;
  }
  return texel<float>(x, y)[channel];
}

}  // namespace kiln
