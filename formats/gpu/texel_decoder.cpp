#include "kiln/formats/gpu/texel_decoder.hpp"

#include <algorithm>
#include <cstring>

#include "kiln/core/small_floats.hpp"
#include "kiln/formats/bytes/byte_sink.hpp"
#include "kiln/formats/gpu/bit_fields.hpp"

namespace kiln {
namespace {

uint32_t word_at(ByteView bytes, size_t index, size_t word_bytes) {
  uint32_t word = 0;
  std::memcpy(&word, &bytes[index * word_bytes], word_bytes);
  return word;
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
  if (format_.coding == Coding::masked) {
    format_.coding = Coding::fields;
    std::ranges::transform(format_.masks, format_.fields.begin(), field_of_mask);
  }
  if (format_.fields[3].type == FieldType::snorm) layout_.alpha = Alpha::data;
}

Image TexelDecoder::unpack(ByteView bytes, int width, int height) {
  if (format_.coding == Coding::fields) {
    return unpack_fields(bytes, format_, width, height, layout_);
  }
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

Image TexelDecoder::read(ByteReader& reader, int width, int height, uint64_t row_alignment) {
  check_image_size(width, height);
  const uint64_t row_bytes = format_.row_bytes(width);
  const auto pitch = round_up(row_bytes, row_alignment);
  const ByteView stored = reader.take(pitch * divide_up(height, format_.block_height()));
  if (pitch == row_bytes) return unpack(stored, width, height);
  MemorySink tight;
  for (size_t at = 0; at < stored.size(); at += pitch) tight.write(stored.subspan(at, row_bytes));
  return unpack(tight.bytes(), width, height);
}

}  // namespace kiln
