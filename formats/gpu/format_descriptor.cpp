#include "kiln/formats/gpu/format_descriptor.hpp"

#include <algorithm>
#include <bit>

#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/gpu/bit_fields.hpp"

namespace kiln {
namespace {

constexpr uint32_t depth_channel = 14, alpha_channel = 15;
constexpr uint32_t is_linear = 0x10, is_exponent = 0x20, is_signed = 0x40, is_float = 0x80;
constexpr uint32_t primaries_none = 0, primaries_bt709 = 1, transfer_linear = 1, transfer_srgb = 2;
constexpr auto float_one = std::bit_cast<uint32_t>(1.0F);

struct Field {
  uint32_t offset;  ///< In bits.
  uint32_t bits;
  uint32_t channel;  ///< With its qualifiers.
  uint32_t lower = 0;
  uint32_t upper = UINT32_MAX;
};

constexpr auto uastc_channels =
    std::to_array<std::pair<Channels, uint32_t>>({{Channels::rgb, 0},
                                                  {Channels::rgba, 3},
                                                  {Channels::gray, 4},
                                                  {Channels::gray_alpha, 5},
                                                  {Channels::rg, 6}});

Field unsigned_float(uint32_t offset, uint32_t bits, uint32_t channel) {
  return {offset, bits, channel | is_float, 0, float_one};
}

Field signed_float(uint32_t offset, uint32_t bits, uint32_t channel) {
  return {offset, bits, channel | is_signed | is_float, std::bit_cast<uint32_t>(-1.0F), float_one};
}

std::vector<Field> equal_fields(const PixelFormat& format) {
  const uint32_t bits = 8 * format.word_bytes();
  std::array<uint32_t, 4> channels{0, 1, 2, alpha_channel};
  if (format.coding == Coding::bgra) std::swap(channels[0], channels[2]);
  std::vector<Field> fields(format.channel_count());
  for (uint32_t i = 0; i < fields.size(); ++i) {
    fields[i] = format.is_float() ? signed_float(i * bits, bits, channels[i])
                                  : Field{i * bits, bits, channels[i], 0, (1U << bits) - 1};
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

std::vector<Field> block_fields(const PixelFormat& format, Channels uses) {
  const auto& [model, channel, second_half] = format.descriptor;
  const uint32_t bits = 8 * format.block_bytes;
  if (second_half) return {{0, bits / 2, channel}, {bits / 2, bits / 2, *second_half}};
  if (format.is_universal()) {
    const auto entry = std::ranges::find(uastc_channels, uses, [](auto e) { return e.first; });
    return {{0, bits, entry->second}};
  }
  if (!format.is_float()) return {{0, bits, channel}};
  // The specification calls HDR ASTC signed, though no endpoint can be negative.
  return {(model == ColorModel::astc ? signed_float : unsigned_float)(0, bits, channel)};
}

std::vector<Field> fields_of(const PixelFormat& format, Channels uses) {
  if (format.is_compressed()) return block_fields(format, uses);
  if (format.coding == Coding::rgb9e5) return shared_exponent_fields();
  if (format.coding == Coding::r11g11b10f) {
    return {unsigned_float(0, 11, 0), unsigned_float(11, 11, 1), unsigned_float(22, 10, 2)};
  }
  return equal_fields(format);
}

FieldType type_of(const Field& field) {
  const bool has_sign = (field.channel & is_signed) != 0;
  if ((field.channel & is_float) != 0) return FieldType::real;
  if (field.upper == 1 && field.bits > 1) return has_sign ? FieldType::sint : FieldType::uint;
  return has_sign ? FieldType::snorm : FieldType::unorm;
}

}  // namespace

std::vector<uint32_t> format_descriptor(const TaggedFormat& tagged, Channels uses,
                                        bool premultiplied) {
  const auto& [format, srgb] = tagged;
  const std::vector<Field> fields = fields_of(format, uses);
  const auto block_bytes = static_cast<uint32_t>(24 + 16 * fields.size());
  const auto model = static_cast<uint32_t>(format.descriptor.model);
  // glTF's KHR_texture_basisu wants data to have no primaries.
  const uint32_t primaries = format.is_universal() && !srgb ? primaries_none : primaries_bt709;
  const uint32_t transfer = srgb ? transfer_srgb : transfer_linear;
  const uint32_t flags = premultiplied ? 1 : 0;
  const uint32_t last_texel = format.block_side - 1;
  constexpr uint32_t version = 2;
  std::vector<uint32_t> words{4 + block_bytes,
                              0,  // Khronos's basic descriptor.
                              version | block_bytes << 16,
                              model | primaries << 8 | transfer << 16 | flags << 24,
                              last_texel | last_texel << 8,
                              static_cast<uint32_t>(format.block_bytes),
                              0};
  for (const Field& field : fields) {
    const uint32_t channel =
        field.channel | (srgb && field.channel == alpha_channel ? is_linear : 0);
    words.insert(words.end(), {field.offset | (field.bits - 1) << 16 | channel << 24, 0,
                               field.lower, field.upper});
  }
  return words;
}

DescriptorFacts read_format_descriptor(ByteView descriptor) {
  constexpr size_t model_at = 12, transfer_at = 14, flags_at = 15, first_channel_at = 31;
  if (descriptor.size() <= first_channel_at) return {};
  DescriptorFacts facts{static_cast<ColorModel>(descriptor[model_at]),
                        descriptor[transfer_at] == transfer_srgb, (descriptor[flags_at] & 1) != 0};
  for (const auto& [channels, number] : uastc_channels) {
    if (number == descriptor[first_channel_at] % 16U) facts.uses = channels;
  }
  return facts;
}

std::optional<PixelFormat> described_format(ByteView descriptor) {
  constexpr size_t block_size_at = 10, model_at = 12, texels_at = 16, bytes_at = 20, fields_at = 28;
  constexpr uint32_t most_bits = 128;
  if (descriptor.size() < fields_at) return std::nullopt;
  ByteReader reader(descriptor, "the KTX2 descriptor");
  if (ColorModel{descriptor[model_at]} != ColorModel::rgbsda ||
      reader.at<uint32_t>(texels_at) != 0) {
    return std::nullopt;
  }
  std::array<BitField, 4> fields{};
  uint32_t texel_bits = 8 * descriptor[bytes_at];  // 0 in older files that are supercompressed.
  const size_t end = 4 + reader.at<uint16_t>(block_size_at);
  for (reader.seek(fields_at); reader.position() < end;) {
    const auto [place, position, lower, upper] = reader.read<std::array<uint32_t, 4>>();
    const Field field{place & 0xFFFF, (place >> 16 & 0xFF) + 1, place >> 24, lower, upper};
    const uint32_t id = field.channel % 16;
    const size_t index = id == alpha_channel ? 3 : id % depth_channel;
    const FieldType type = type_of(field);
    texel_bits = std::max(texel_bits, field.offset + field.bits);
    if ((index > 2 && id != alpha_channel) || fields[index].bits != 0 || texel_bits > most_bits ||
        field.bits > 32 || (type == FieldType::real && field.bits % 16 != 0)) {
      return std::nullopt;
    }
    fields[index] = {static_cast<uint8_t>(field.offset), static_cast<uint8_t>(field.bits), type};
  }
  if (end <= fields_at) return std::nullopt;
  return format_of_fields(fields, static_cast<int>(divide_up(texel_bits, 8U)));
}

}  // namespace kiln
