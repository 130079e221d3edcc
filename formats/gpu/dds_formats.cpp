#include "kiln/formats/gpu/dds_formats.hpp"

#include <algorithm>
#include <bit>

#include "kiln/core/text.hpp"
#include "kiln/formats/gpu/bit_fields.hpp"

namespace kiln {
namespace {

using namespace std::string_view_literals;
using enum FieldType;

constexpr uint32_t with_alpha = 0x1, only_alpha = 0x2, indexed = 0x20, by_rgb_masks = 0x40;
constexpr uint32_t luminance = 0x20000, bump_with_luminance = 0x40000, bump = 0x80000;
constexpr uint32_t by_masks =
    only_alpha | indexed | by_rgb_masks | luminance | bump_with_luminance | bump;
constexpr uint32_t nvtt_normals = 0x80000000;

/// A FourCC, or a number of Direct3D 9's D3DFORMAT.
struct LegacyCode {
  uint32_t code;
  std::string_view format;
  FieldType type = unorm;
};

/// Formats with consecutive DXGI numbers. Each letter of `types` is one: Float, Normalised, Signed,
/// Unsigned integer or Integer.
struct DxgiFamily {
  uint32_t first;
  std::string_view spelling;
  std::string_view types = "N";
};

// clang-format off
/// The first code of a format is the one written.
constexpr auto named_codes = std::to_array<LegacyCode>({
  {four_cc("DXT1"), "bc1a"}, {four_cc("DXT1"), "bc1"}, {four_cc("DXT3"), "bc2"}, {four_cc("DXT2"), "bc2"},
  {four_cc("DXT5"), "bc3"}, {four_cc("DXT4"), "bc3"},
  {four_cc("ATI1"), "bc4"}, {four_cc("BC4U"), "bc4"}, {four_cc("BC4S"), "bc4s"},
  {four_cc("ATI2"), "bc5"}, {four_cc("BC5U"), "bc5"}, {four_cc("A2XY"), "bc5"}, {four_cc("BC5S"), "bc5s"},
  {36, "rgba16"}, {111, "r16f"}, {112, "rg16f"}, {113, "rgba16f"}, {114, "r32f"}, {115, "rg32f"}, {116, "rgba32f"},
});

/// Too few programs know these for Kiln to write them.
constexpr auto rare_codes = std::to_array<LegacyCode>({
  {four_cc("BC6H"), "bc6h"}, {four_cc("BC7L"), "bc7"}, {four_cc("BC7\0"sv), "bc7"},
  {four_cc("ETC1"), "etc1"}, {four_cc("ETC "), "etc1"},
});

constexpr auto spelt_codes = std::to_array<LegacyCode>({
  {20, "b8g8r8"}, {21, "b8g8r8a8"}, {22, "b8g8r8x8"}, {23, "b5g6r5"}, {24, "b5g5r5x1"}, {25, "b5g5r5a1"},
  {26, "b4g4r4a4"}, {27, "b2g3r3"}, {28, "a8"}, {29, "b2g3r3a8"}, {30, "b4g4r4x4"}, {31, "r10g10b10a2"},
  {32, "r8g8b8a8"}, {33, "r8g8b8x8"}, {34, "r16g16"}, {35, "b10g10r10a2"},
  {50, "r8"}, {51, "r8a8"}, {52, "r4a4"}, {81, "r16"},
  {60, "r8g8", snorm}, {63, "r8g8b8a8", snorm}, {64, "r16g16", snorm}, {110, "r16g16b16a16", snorm},
  {117, "r8g8", snorm},
  {four_cc("RGBG"), "r8g8b8g8"}, {four_cc("GRGB"), "g8r8g8b8"},
  {four_cc("YUY2"), "y8u8y8v8"}, {four_cc("UYVY"), "u8y8v8y8"},
});

/// BC3 with a colour in alpha, its best channel. The FourCC spells which; Doom 3's RXGB is xGBR.
constexpr auto swizzles = std::to_array<std::string_view>({"xGBR", "RxBG", "RBxG", "xRBG", "RGxB", "xGxR"});

/// A typeless or depth format, and the one that it is read as.
constexpr auto dxgi_aliases = std::to_array<std::pair<uint32_t, uint32_t>>({
  {1, 2}, {5, 6}, {9, 11}, {15, 16}, {23, 24}, {27, 28}, {33, 35}, {39, 41}, {40, 41}, {48, 49}, {53, 56},
  {55, 56}, {60, 61}, {70, 71}, {73, 74}, {76, 77}, {79, 80}, {82, 83}, {90, 87}, {92, 88}, {94, 95}, {97, 98},
});

constexpr auto dxgi_families = std::to_array<DxgiFamily>({
  {3, "r32g32b32a32", "UI"}, {7, "r32g32b32", "UI"}, {12, "r16g16b16a16", "USI"}, {17, "r32g32", "UI"},
  {19, "r32x32", "FFF"}, {25, "r10g10b10a2", "U"}, {30, "r8g8b8a8", "USI"}, {36, "r16g16", "USI"},
  {42, "r32", "UI"}, {44, "r24x8", "NNN"}, {50, "r8g8", "USI"}, {57, "r16", "USI"}, {62, "r8", "USI"},
  {68, "r8g8b8g8"}, {69, "g8r8g8b8"}, {191, "a4b4g4r4"},
  {100, "v8u8y8a8"}, {101, "u10y10v10a2"}, {102, "u16y16v16a16"}, {107, "y8u8y8v8"}, {108, "y16u16y16v16", "NN"},
});
// clang-format on

template <size_t count>
const LegacyCode* find_code(const std::array<LegacyCode, count>& table, uint32_t code) {
  const auto found = std::ranges::find(table, code, &LegacyCode::code);
  return found == table.end() ? nullptr : &*found;
}

/// A legacy header cannot say sRGB, and its colour formats mostly hold it.
DdsFormat likely_color(const PixelFormat& format, bool is_luminance = false) {
  const bool is_color =
      (format.channel_count() > 2 || is_luminance) && format.fields[0].type == unorm;
  return {{format}, is_color ? Content::srgb_color : Content::data};
}

DdsFormat coded_format(uint32_t code, bool is_luminance) {
  const LegacyCode* named = find_code(named_codes, code);
  if (named == nullptr) named = find_code(rare_codes, code);
  if (named != nullptr) {
    DdsFormat format = likely_color(pixel_format(named->format), is_luminance);
    format.is_premultiplied = code == four_cc("DXT2") || code == four_cc("DXT4");
    return format;
  }
  if (const LegacyCode* spelt = find_code(spelt_codes, code)) {
    return likely_color(spelt_format(spelt->format, spelt->type), is_luminance);
  }
  if (code == four_cc("RXGB")) code = four_cc("xGBR");
  if (const auto holds = std::ranges::find(swizzles, code, four_cc); holds != swizzles.end()) {
    return {.tagged = {pixel_format("bc3")}, .holds = *holds};
  }
  const std::string name =
      code < 256 ? std::to_string(code) : printable(text_of(bytes_of(std::span(&code, 1))));
  fail(ErrorKind::unsupported, "the DDS format '{}' is not supported", name);
}

/// Writers state masks that lie outside the texel, and for luminance none at all.
std::array<uint32_t, 4> usable_masks(const DdsPixelFormat& header, uint32_t bits) {
  const uint32_t texel = UINT32_MAX >> (32 - bits);
  std::array<uint32_t, 4> masks = header.masks;
  for (uint32_t& mask : masks) mask &= texel;
  const bool has_alpha = (header.flags & with_alpha) != 0;
  const bool has_color = (masks[0] | masks[1] | masks[2]) != 0;
  if ((header.flags & (luminance | indexed)) != 0) {
    const uint32_t alpha = masks[3] != 0 ? masks[3] : texel & 0xFF00;
    masks[3] = has_alpha ? alpha : 0;
    const bool is_stated = masks[0] != 0 && (header.flags & indexed) == 0;
    return {is_stated ? masks[0] : texel & ~masks[3], 0, 0, masks[3]};
  }
  if (!has_alpha && has_color && (header.flags & bump) == 0) masks[3] = 0;
  if (!has_color && masks[3] == 0 && (header.flags & only_alpha) != 0) masks[3] = texel;
  return masks;
}

DdsFormat masked_format(const DdsPixelFormat& header) {
  const uint32_t flags = header.flags;
  // D3DX counts only the luminance of A8L8.
  const bool omits_alpha = (flags & with_alpha) != 0 && header.masks[3] == 0xFF00;
  const uint32_t bits = header.texel_bits == 8 && omits_alpha ? 16 : header.texel_bits;
  const bool is_plain = (flags & by_masks) != 0 && bits > 0 && bits % 8 == 0 && bits <= 32;
  auto masks = is_plain ? usable_masks(header, bits) : std::array<uint32_t, 4>{};
  const bool is_indexed = (flags & indexed) != 0;
  if (masks == std::array<uint32_t, 4>{} ||
      (is_indexed && (masks[0] != 0xFF || (masks[3] != 0 && masks[3] != 0xFF00)))) {
    fail(ErrorKind::unsupported, "DDS pixel format flags {:#x} with {} bits are not supported",
         flags, header.texel_bits);
  }
  if (masks[0] == UINT32_MAX && (flags & by_rgb_masks) != 0) return {{pixel_format("r32f")}};

  const bool is_bump = (flags & (bump | bump_with_luminance)) != 0;
  const bool is_reversed = (masks[0] == 0x3FF00000 && masks[2] == 0x3FF) ||
                           (masks[0] == 0x3FF && masks[2] == 0x3FF00000 && !is_bump);
  if (is_reversed) std::swap(masks[0], masks[2]);
  std::array<BitField, 4> fields{};
  std::ranges::transform(masks, fields.begin(), field_of_mask);
  if (is_bump) fields[0].type = fields[1].type = snorm;
  if ((flags & bump) != 0) fields[2].type = snorm;
  if ((flags & bump) != 0 && (flags & with_alpha) == 0) fields[3].type = snorm;

  DdsFormat format =
      likely_color(format_of_fields(fields, static_cast<int>(bits / 8)), (flags & luminance) != 0);
  format.is_indexed = is_indexed;
  if (is_reversed && !is_bump) {
    format.guess =
        "its 10-bit masks are taken to have red and blue reversed, as D3DX and DirectXTex write "
        "them";
  }
  return format;
}

std::optional<TaggedFormat> unnamed_dxgi_format(uint32_t dxgi) {
  for (const auto& [first, spelling, types] : dxgi_families) {
    if (dxgi < first || dxgi - first >= types.size()) continue;
    const auto type = static_cast<FieldType>("NSUIF"sv.find(types[dxgi - first]));
    const PixelFormat format = spelt_format(spelling, type);
    return TaggedFormat{format, format.is_yuv};
  }
  if (dxgi == 66) {  // One bit a texel, from the highest.
    PixelFormat format = spelt_format("x7r1");
    format.fields[0].step = -1;
    format.block_side = 8;
    return TaggedFormat{format};
  }
  // ASTC has four numbers for each size, in Vulkan's order: typeless, plain, sRGB and none.
  constexpr uint32_t first_astc = 133, last_astc = 187, first_in_vulkan = 157;
  if (dxgi < first_astc || dxgi > last_astc) return std::nullopt;
  const uint32_t index = dxgi - first_astc;
  return find_format(&PixelFormat::vulkan, first_in_vulkan + index / 4 * 2 + index % 4 / 2);
}

}  // namespace

uint32_t DdsPixelFormat::code() const {
  return (flags & by_four_cc) != 0 || (flags & by_masks) == 0 ? four_cc_code : 0;
}

DdsFormat legacy_format(const DdsPixelFormat& header, bool by_nvtt) {
  DdsFormat format = header.code() != 0
                         ? coded_format(header.code(), (header.flags & luminance) != 0)
                         : masked_format(header);
  if (by_nvtt && (header.flags & nvtt_normals) != 0) format.content = Content::data;
  return format;
}

DdsFormat dxgi_format(uint32_t dxgi) {
  const auto alias = std::ranges::find(dxgi_aliases, dxgi, [](auto pair) { return pair.first; });
  const uint32_t code = alias == dxgi_aliases.end() ? dxgi : alias->second;
  std::optional<TaggedFormat> found = find_format(&PixelFormat::dxgi, code);
  if (!found) found = unnamed_dxgi_format(code);
  if (!found) {
    const bool is_planar = (dxgi >= 103 && dxgi <= 106) || dxgi == 110;
    fail(ErrorKind::unsupported, "DXGI format {}{} is not supported", dxgi,
         is_planar ? ", which is video in planes," : "");
  }
  // Direct3D's BC1 may always have holes.
  if (found->format.name == "bc1") found->format = pixel_format("bc1a");
  DdsFormat format{*found};
  if (dxgi == 9 || dxgi == 33 || dxgi == 53) {
    format.guess = "its typeless 16-bit channels are taken for fractions, not for halves";
  }
  return format;
}

bool describe_legacy(const PixelFormat& format, DdsPixelFormat& header) {
  const auto named = std::ranges::find(named_codes, format.name, &LegacyCode::format);
  if (named != named_codes.end()) {
    header.flags = DdsPixelFormat::by_four_cc;
    header.four_cc_code = named->code;
    return true;
  }
  header.texel_bits = 8 * format.block_bytes;
  header.flags = format.channel_count() == 1 ? luminance : by_rgb_masks | with_alpha;
  header.masks = format.masks;
  return format.masks[0] != 0;
}

}  // namespace kiln
