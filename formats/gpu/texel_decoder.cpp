#include "kiln/formats/gpu/texel_decoder.hpp"

#include <algorithm>
#include <cstring>

#include "kiln/core/convert.hpp"
#include "kiln/core/small_floats.hpp"
#include "kiln/formats/bytes/byte_sink.hpp"

namespace kiln {
namespace {

uint32_t word_at(ByteView bytes, size_t index, size_t word_bytes) {
  uint32_t word = 0;
  std::memcpy(&word, &bytes[index * word_bytes], word_bytes);
  return word;
}

Image unpack_masked(ByteView bytes, const PixelFormat& format, int width, int height,
                    Layout layout) {
  return generate_image(width, height, layout, [&](int y, Row row) {
    for (int channel = 0; channel < layout.channel_count(); ++channel) {
      const uint32_t mask = format.masks[channel];
      const auto full = static_cast<float>(std::max(mask, 1U));
      for (int x = 0; x < width; ++x) {
        const uint32_t word =
            word_at(bytes, static_cast<size_t>(y) * width + x, format.block_bytes);
        row[channel][x] = static_cast<float>(word & mask) / full;
      }
    }
  });
}

void unpack_floats(ByteView bytes, Coding coding, Image& image) {
  auto* values = image.row<float>(0);
  if (coding == Coding::half) {
    for (size_t i = 0; i < bytes.size() / 2; ++i) {
      values[i] = unpack_half(static_cast<uint16_t>(word_at(bytes, i, 2)));
    }
    return;
  }
  const auto unpack_rgb = coding == Coding::rgb9e5 ? unpack_rgb9e5 : unpack_r11g11b10f;
  for (size_t i = 0; i < image.texel_count(); ++i) {
    std::ranges::copy(unpack_rgb(word_at(bytes, i, 4)), values + 3 * i);
  }
}

}  // namespace

void swap_red_and_blue(std::span<uint8_t> texels, size_t texel_bytes) {
  for (size_t at = 0; at < texels.size(); at += texel_bytes) std::swap(texels[at], texels[at + 2]);
}

TexelDecoder::TexelDecoder(const TaggedFormat& format, Content untagged)
    : format_(format.format), layout_{format_.channels, format_.sample, untagged} {
  if (format.srgb) layout_.content = Content::srgb_color;
  if (format_.is_float()) layout_.content = Content::linear_color;
  if (format_.coding == Coding::astc) astc_.emplace(format);
}

Image TexelDecoder::unpack(ByteView bytes, int width, int height) {
  if (format_.coding == Coding::masked)
    return unpack_masked(bytes, format_, width, height, layout_);
  Image image(width, height, layout_);
  if (astc_) {
    astc_->decompress(bytes, image);
  } else if (format_.is_compressed()) {
    format_.codec.decode(bytes, image);
  } else if (format_.coding == Coding::plain || format_.coding == Coding::bgra) {
    std::ranges::copy(bytes, image.row(0));
    if (format_.coding == Coding::bgra) swap_red_and_blue(image.bytes(), format_.block_bytes);
  } else {
    unpack_floats(bytes, format_.coding, image);
  }
  return image;
}

Image TexelDecoder::read(ByteReader& reader, int width, int height, int row_alignment) {
  check_image_size(width, height);
  const uint64_t row_bytes = format_.row_bytes(width);
  const auto pitch = round_up<uint64_t>(row_bytes, row_alignment);
  const ByteView stored = reader.take(pitch * divide_up(height, format_.block_side));
  if (pitch == row_bytes) return unpack(stored, width, height);
  MemorySink tight;
  for (size_t at = 0; at < stored.size(); at += pitch) tight.write(stored.subspan(at, row_bytes));
  return unpack(tight.bytes(), width, height);
}

}  // namespace kiln
