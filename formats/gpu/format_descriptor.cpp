#include "kiln/formats/gpu/format_descriptor.hpp"

#include <bit>

namespace kiln {
namespace {

enum class Model : uint32_t { rgbsda = 1, bc1 = 128, bc3 = 130, bc4 = 131, bc5 = 132, astc = 162 };

constexpr uint32_t alpha_channel = 15;
constexpr uint32_t is_linear = 0x10, is_exponent = 0x20, is_signed = 0x40, is_float = 0x80;
constexpr uint32_t primaries_bt709 = 1, transfer_linear = 1, transfer_srgb = 2;
constexpr auto float_one = std::bit_cast<uint32_t>(1.0F);

struct Field {
  uint32_t offset;  ///< In bits.
  uint32_t bits;
  uint32_t channel;  ///< With its qualifiers.
  uint32_t lower = 0;
  uint32_t upper = UINT32_MAX;
};

struct Description {
  Model model;
  std::vector<Field> fields;
};

std::vector<Field> equal_fields(const PixelFormat& format, uint32_t alpha) {
  const uint32_t bits = 8 * format.word_bytes();
  std::vector<Field> fields;
  for (uint32_t i = 0; i < static_cast<uint32_t>(format.channel_count()); ++i) {
    const uint32_t channel = i == 3 ? alpha : i;
    if (format.is_float()) {
      fields.push_back({i * bits, bits, channel | is_signed | is_float,
                        std::bit_cast<uint32_t>(-1.0F), float_one});
    } else {
      fields.push_back({i * bits, bits, channel, 0, (1U << bits) - 1});
    }
  }
  return fields;
}

std::vector<Field> shared_exponent_fields() {
  std::vector<Field> fields;
  for (uint32_t channel = 0; channel < 3; ++channel) {
    fields.push_back({9 * channel, 9, channel, 0, 8448});
    fields.push_back({27, 5, channel | is_exponent, 15, 31});
  }
  return fields;
}

Description describe(const TaggedFormat& tagged) {
  const PixelFormat& format = tagged.format;
  const uint32_t alpha = alpha_channel | (tagged.srgb ? is_linear : 0);
  switch (format.coding) {
    case Coding::bc1: return {Model::bc1, {{0, 64, format.has_alpha() ? 1U : 0U}}};
    case Coding::bc3: return {Model::bc3, {{0, 64, alpha}, {64, 64, 0}}};
    case Coding::bc4: return {Model::bc4, {{0, 64, 0}}};
    case Coding::bc5: return {Model::bc5, {{0, 64, 0}, {64, 64, 1}}};
    case Coding::astc: return {Model::astc, {{0, 128, 0}}};
    case Coding::rgb9e5: return {Model::rgbsda, shared_exponent_fields()};
    case Coding::r11g11b10f:
      return {Model::rgbsda,
              {{0, 11, is_float | 0, 0, float_one},
               {11, 11, is_float | 1, 0, float_one},
               {22, 10, is_float | 2, 0, float_one}}};
    default: return {Model::rgbsda, equal_fields(format, alpha)};
  }
}

}  // namespace

std::vector<uint32_t> format_descriptor(const TaggedFormat& format) {
  const auto [model, fields] = describe(format);
  const auto block_bytes = static_cast<uint32_t>(24 + 16 * fields.size());
  const uint32_t transfer = format.srgb ? transfer_srgb : transfer_linear;
  const uint32_t last_texel = format.format.block_side - 1;
  constexpr uint32_t version = 2;
  std::vector<uint32_t> words{4 + block_bytes,
                              0,  // Khronos's basic descriptor.
                              version | block_bytes << 16,
                              static_cast<uint32_t>(model) | primaries_bt709 << 8 | transfer << 16,
                              last_texel | last_texel << 8,
                              static_cast<uint32_t>(format.format.block_bytes),
                              0};
  for (const Field& field : fields) {
    words.insert(words.end(), {field.offset | (field.bits - 1) << 16 | field.channel << 24, 0,
                               field.lower, field.upper});
  }
  return words;
}

}  // namespace kiln
