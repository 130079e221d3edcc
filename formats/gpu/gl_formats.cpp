#include "kiln/formats/gpu/gl_formats.hpp"

#include <algorithm>
#include <array>

#include "kiln/formats/gpu/bit_fields.hpp"

namespace kiln {
namespace {

using enum FieldType;

constexpr uint32_t gl_red = 0x1903, gl_rg = 0x8227, gl_rgb = 0x1907, gl_rgba = 0x1908;
constexpr uint32_t gl_bgr = 0x80E0, gl_bgra = 0x80E1;
constexpr uint32_t gl_byte = 0x1401, gl_short = 0x1403, gl_float = 0x1406, gl_half = 0x140B;
constexpr uint32_t gl_packed_5999 = 0x8C3E, gl_packed_10f11f11f = 0x8C3B;

/// A value of `format`: which channels there are, in order.
struct Order {
  uint32_t code;
  std::string_view channels;
  bool are_integers = false;
};

/// A value of `type`.
struct Type {
  uint32_t code;
  std::array<int, 4> bits;  ///< Of each channel in order, or one number for all.
  FieldType type = unorm;
  bool starts_high = false;  ///< The first channel has the highest bits of a packed word.
};

// clang-format off
constexpr auto orders = std::to_array<Order>({
  {gl_red, "r"}, {gl_rg, "rg"}, {gl_rgb, "rgb"}, {gl_rgba, "rgba"}, {gl_bgr, "bgr"}, {gl_bgra, "bgra"},
  {0x8000, "abgr"}, {0x1906, "a"}, {0x1902, "r"},                     // ABGR, alpha and depth.
  {0x1909, "r"}, {0x190A, "ra"}, {0x8049, "r"},                       // Luminance, and intensity.
  {0x8C40, "rgb"}, {0x8C42, "rgba"}, {0x8C46, "r"}, {0x8C44, "ra"},   // sRGB.
  {0x8D94, "r", true}, {0x8228, "rg", true}, {0x8D98, "rgb", true}, {0x8D99, "rgba", true},
  {0x8D9A, "bgr", true}, {0x8D9B, "bgra", true},
});

constexpr auto types = std::to_array<Type>({
  {0x1400, {8}, snorm}, {gl_byte, {8}}, {0x1402, {16}, snorm}, {gl_short, {16}},
  {0x1404, {32}, snorm}, {0x1405, {32}},
  {gl_float, {32}, real}, {gl_half, {16}, real}, {0x8D61, {16}, real},
  // Packed, each beside its reverse.
  {0x8032, {3, 3, 2},        unorm, true}, {0x8362, {3, 3, 2}},
  {0x8363, {5, 6, 5},        unorm, true}, {0x8364, {5, 6, 5}},
  {0x8033, {4, 4, 4, 4},     unorm, true}, {0x8365, {4, 4, 4, 4}},
  {0x8034, {5, 5, 5, 1},     unorm, true}, {0x8366, {5, 5, 5, 1}},
  {0x8035, {8, 8, 8, 8},     unorm, true}, {0x8367, {8, 8, 8, 8}},
  {0x8036, {10, 10, 10, 2},  unorm, true}, {0x8368, {10, 10, 10, 2}},
});
// clang-format on

uint32_t gl_type(const PixelFormat& format) {
  if (format.coding == Coding::half) return gl_half;
  if (format.coding == Coding::rgb9e5) return gl_packed_5999;
  if (format.coding == Coding::r11g11b10f) return gl_packed_10f11f11f;
  if (format.sample == Sample::u8) return gl_byte;
  return format.sample == Sample::u16 ? gl_short : gl_float;
}

bool is_srgb(uint32_t internal_format) {
  return (internal_format >= 0x8C40 && internal_format <= 0x8C47) || internal_format == 0x8FBD ||
         internal_format == 0x8FBE;
}

/// The formats that decode without `unpack_fields`, and have a name to report.
std::optional<PixelFormat> named_format(const GlDescription& gl) {
  for (const char* name : {"rgb8", "rgba8", "bgr8", "bgra8", "rgb9e5", "r11g11b10f"}) {
    const GlDescription own = describe_for_gl({pixel_format(name)});
    if (own.type == gl.type && own.format == gl.format) return pixel_format(name);
  }
  return std::nullopt;
}

std::optional<PixelFormat> composed_format(const Order& order, const Type& type) {
  const bool is_packed = type.bits[1] != 0;
  const size_t count = order.channels.size();
  if (is_packed && count != (type.bits[3] == 0 ? 3 : 4)) return std::nullopt;
  std::string spelling;
  for (size_t i = 0; i < count; ++i) {
    spelling.insert(type.starts_high ? 0 : spelling.size(),
                    fmt::format("{}{}", order.channels[i], type.bits[is_packed ? i : 0]));
  }
  if (!order.are_integers || type.type == real) return spelt_format(spelling, type.type);
  return spelt_format(spelling, type.type == snorm ? sint : FieldType::uint);
}

}  // namespace

GlDescription describe_for_gl(const TaggedFormat& tagged) {
  const PixelFormat& format = tagged.format;
  const uint32_t internal = format.gl.pick(tagged.srgb);
  const uint32_t base = std::array{gl_red, gl_rg, gl_rgb, gl_rgba}[format.channel_count() - 1];
  if (format.is_compressed()) return {0, 1, 0, internal, base};
  const uint32_t swapped = format.has_alpha() ? gl_bgra : gl_bgr;
  return {gl_type(format), format.word_bytes(), format.coding == Coding::bgra ? swapped : base,
          internal, base};
}

// The internal format says how OpenGL is to keep the texels. How the file has them is up to the
// other two.
TaggedFormat format_from_gl(const GlDescription& gl) {
  const auto order = std::ranges::find(orders, gl.format, &Order::code);
  const auto type = std::ranges::find(types, gl.type, &Type::code);
  if (const auto found = find_format(&PixelFormat::gl, gl.internal_format)) {
    const GlDescription own = describe_for_gl(*found);
    const bool same_order = own.format == gl.format || order == orders.end() || own.type == 0;
    // Filament puts the internal format in the type's place.
    if ((gl.type == own.type && same_order) || gl.type == gl.internal_format) return *found;
  }
  std::optional<PixelFormat> format = named_format(gl);
  if (!format && order != orders.end() && type != types.end()) {
    format = composed_format(*order, *type);
  }
  if (!format) {
    fail(ErrorKind::unsupported, "OpenGL format {:#x} in type {:#x} is not supported",
         gl.internal_format, gl.type);
  }
  return {*format, is_srgb(gl.internal_format)};
}

}  // namespace kiln
