#include "kiln/formats/gpu/bit_fields.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "kiln/core/convert.hpp"
#include "kiln/core/small_floats.hpp"

namespace kiln {
namespace {

bool is_integer(const BitField& field) {
  return field.type == FieldType::uint || field.type == FieldType::sint;
}

bool needs_floats(const BitField& field) {
  return field.bits > 0 && (field.type == FieldType::real || field.bits >= 24);
}

float value_of(uint32_t bits, const BitField& field) {
  if (field.type == FieldType::real) {
    return field.bits == 16 ? unpack_half(static_cast<uint16_t>(bits)) : std::bit_cast<float>(bits);
  }
  const bool keeps_value = is_integer(field) && needs_floats(field);
  const int unused = 32 - field.bits;
  if (field.type == FieldType::unorm || field.type == FieldType::uint) {
    return static_cast<float>(bits) / (keeps_value ? 1 : static_cast<float>(UINT32_MAX >> unused));
  }
  const auto number = static_cast<float>(static_cast<int32_t>(bits << unused) >> unused);
  if (keeps_value) return number;
  const auto largest = static_cast<float>(std::max(INT32_MAX >> unused, 1));
  return 0.5F + 0.5F * std::max(number / largest, -1.0F);
}

void unpack_channel(ByteView row, const PixelFormat& format, const BitField& field,
                    std::span<float> out) {
  if (field.bits == 0) {
    std::ranges::fill(out, 0.0F);
    return;
  }
  const uint32_t mask = UINT32_MAX >> (32 - field.bits);
  for (int texel = 0; texel < format.block_side; ++texel) {
    const int offset = field.offset + texel * field.step;
    size_t at = offset / 8;
    for (size_t x = texel; x < out.size(); x += format.block_side, at += format.block_bytes) {
      uint64_t word = 0;
      if (row.size() - at >= sizeof word) {
        std::memcpy(&word, &row[at], sizeof word);
      } else {
        std::memcpy(&word, &row[at], row.size() - at);
      }
      out[x] = value_of(static_cast<uint32_t>(word >> offset % 8) & mask, field);
    }
  }
}

/// ITU-R BT.601 in the studio's range, which is how Direct3D converts.
void yuv_to_rgb(Row row, int bits) {
  const float to_eight_bits = static_cast<float>((1 << bits) - 1) / power_of_two(bits - 8);
  for (int x = 0; x < row.width; ++x) {
    const float y = (row[0][x] * to_eight_bits - 16) / 219;
    const float u = (row[1][x] * to_eight_bits - 128) / 224;
    const float v = (row[2][x] * to_eight_bits - 128) / 224;
    row[0][x] = y + 1.402F * v;
    row[1][x] = y - 0.344136F * u - 0.714136F * v;
    row[2][x] = y + 1.772F * u;
  }
}

}  // namespace

BitField field_of_mask(uint32_t mask) {
  if (mask == 0) return {};
  const int offset = std::countr_zero(mask);
  return {static_cast<uint8_t>(offset), static_cast<uint8_t>(std::bit_width(mask >> offset))};
}

PixelFormat format_of_fields(std::array<BitField, 4> fields, int block_bytes) {
  PixelFormat format{.name = "uncompressed", .coding = Coding::fields, .block_bytes = block_bytes};
  const auto [red, green, blue, alpha] = fields;
  if (green.bits > 0 || blue.bits > 0) {
    format.channels = blue.bits > 0 ? Channels::rgb : Channels::rg;
    if (alpha.bits > 0) format.channels = Channels::rgba;
  } else {
    format.channels = red.bits > 0 && alpha.bits > 0 ? Channels::gray_alpha : Channels::gray;
    fields = {red.bits > 0 ? red : alpha, alpha};
  }
  format.fields = fields;
  if (std::ranges::max(fields, {}, &BitField::bits).bits > 8) format.sample = Sample::u16;
  if (std::ranges::any_of(fields, needs_floats)) format.sample = Sample::f32;
  return format;
}

PixelFormat spelt_format(std::string_view spelling, FieldType type) {
  const bool is_yuv = spelling.find('y') != std::string_view::npos;
  const std::string_view letters = is_yuv ? "yuva" : "rgba";
  std::array<BitField, 4> fields{};
  int offset = 0;
  bool is_pair = false;
  const char* const end = std::to_address(spelling.end());
  for (const char* at = std::to_address(spelling.begin()); at != end;) {
    const size_t channel = letters.find(*at);
    uint8_t bits = 0;
    at = std::from_chars(at + 1, end, bits).ptr;
    if (channel < fields.size() && fields[channel].bits > 0) {
      fields[channel].step = static_cast<int8_t>(offset - fields[channel].offset);
      is_pair = true;
    } else if (channel < fields.size()) {
      fields[channel] = {static_cast<uint8_t>(offset), bits, type};
    }
    offset += bits;
  }
  PixelFormat format = format_of_fields(fields, offset / 8);
  format.is_yuv = is_yuv;
  format.block_side = is_pair ? 2 : 1;
  format.oblong_height = 1;
  return format;
}

Image unpack_fields(ByteView bytes, const PixelFormat& format, int width, int height,
                    Layout layout) {
  const size_t row_bytes = format.row_bytes(width);
  return generate_image(width, height, layout, [&](int y, Row row) {
    for (int channel = 0; channel < layout.channel_count(); ++channel) {
      unpack_channel(bytes.subspan(y * row_bytes, row_bytes), format, format.fields[channel],
                     {row[channel], static_cast<size_t>(width)});
    }
    if (format.is_yuv) yuv_to_rgb(row, format.fields[0].bits);
  });
}

void warn_of_integers(const PixelFormat& format, Warnings& warnings) {
  if (!is_integer(format.fields[0])) return;
  warnings.emplace_back(format.is_float()
                            ? "its integers are read as floats"
                            : "its integers are read as fractions of their type's range");
}

}  // namespace kiln
