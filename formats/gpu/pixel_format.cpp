#include "kiln/formats/gpu/pixel_format.hpp"

#include <algorithm>
#include <limits>

#include "kiln/blocks/bc.hpp"
#include "kiln/blocks/etc.hpp"
#include "kiln/blocks/uastc.hpp"
#include "kiln/core/error.hpp"
#include "kiln/core/small_floats.hpp"

namespace kiln {
namespace {

using enum Channels;
using enum Coding;
using enum Sample;

using Model = ColorModel;

constexpr uint8_t etc2_color = 2, alpha = 15;

/// An ASTC that is only read. `index` is its size's place in the lists of Vulkan and OpenGL.
constexpr PixelFormat other_astc(std::string_view name, int width, int height, uint32_t index) {
  PixelFormat format{name, astc, rgba, u8, width, 16};
  format.oblong_height = height;
  if (name.ends_with("-hdr")) {
    format.sample = f32;
    format.vulkan = {1000066000 + index};
  } else {
    format.vulkan = {157 + 2 * index, 158 + 2 * index};
    format.gl = {0x93B0 + index, 0x93D0 + index};
  }
  return format;
}

// clang-format off
constexpr auto written = std::to_array<PixelFormat>({
  //                                      Block  Vulkan      DXGI      OpenGL            Codec, descriptor, masks
  {"r8",          plain,      gray, u8,  1,  1, {9},        {61},     {0x8229},         {}, {}, {0xFF}},
  {"rg8",         plain,      rg,   u8,  1,  2, {16},       {49},     {0x822B}},
  {"rgba8",       plain,      rgba, u8,  1,  4, {37, 43},   {28, 29}, {0x8058, 0x8C43}, {}, {}, {0xFF, 0xFF00, 0xFF0000, 0xFF000000}},
  {"bgra8",       bgra,       rgba, u8,  1,  4, {44, 50},   {87, 91}, {0x8058, 0x8C43}, {}, {}, {0xFF0000, 0xFF00, 0xFF, 0xFF000000}},
  {"r16",         plain,      gray, u16, 1,  2, {70},       {56},     {0x822A},         {}, {}, {0xFFFF}},
  {"r16f",        half,       gray, f32, 1,  2, {76},       {54},     {0x822D}},
  {"rg16f",       half,       rg,   f32, 1,  4, {83},       {34},     {0x822F}},
  {"rgba16f",     half,       rgba, f32, 1,  8, {97},       {10},     {0x881A}},
  {"rgba32f",     plain,      rgba, f32, 1, 16, {109},      {2},      {0x8814}},
  {"rgb9e5",      rgb9e5,     rgb,  f32, 1,  4, {123},      {67},     {0x8C3D}},
  {"r11g11b10f",  r11g11b10f, rgb,  f32, 1,  4, {122},      {26},     {0x8C3A}},
  {"bc1",         blocks,     rgb,  u8,  4,  8, {131, 132}, {71, 72}, {0x83F0, 0x8C4C}, {encode_bc1, decode_bc1},             {Model::bc1}},
  {"bc3",         blocks,     rgba, u8,  4, 16, {137, 138}, {77, 78}, {0x83F3, 0x8C4F}, {encode_bc3, decode_bc3},             {Model::bc3, alpha, 0}},
  {"bc4",         blocks,     gray, u8,  4,  8, {139},      {80},     {0x8DBB},         {encode_bc4, decode_bc4},             {Model::bc4}},
  {"bc5",         blocks,     rg,   u8,  4, 16, {141},      {83},     {0x8DBD},         {encode_bc5, decode_bc5},             {Model::bc5, 0, 1}},
  {"bc6h",        blocks,     rgb,  f32, 4, 16, {143},      {95},     {0x8E8F},         {encode_bc6h, decode_bc6h},           {Model::bc6h}},
  {"bc7",         blocks,     rgba, u8,  4, 16, {145, 146}, {98, 99}, {0x8E8C, 0x8E8D}, {encode_bc7, decode_bc7},             {Model::bc7}},
  {"etc2",        blocks,     rgb,  u8,  4,  8, {147, 148}, {},       {0x9274, 0x9275}, {encode_etc2_rgb, decode_etc2_rgb},   {Model::etc2, etc2_color}},
  {"etc2a",       blocks,     rgba, u8,  4, 16, {151, 152}, {},       {0x9278, 0x9279}, {encode_etc2_rgba, decode_etc2_rgba}, {Model::etc2, alpha, etc2_color}},
  {"eac-r",       blocks,     gray, u16, 4,  8, {153},      {},       {0x9270},         {encode_eac_r, decode_eac_r},         {Model::etc2}},
  {"eac-rg",      blocks,     rg,   u16, 4, 16, {155},      {},       {0x9272},         {encode_eac_rg, decode_eac_rg},       {Model::etc2, 0, 1}},
  {"astc4x4",     astc,       rgba, u8,  4, 16, {157, 158}, {},       {0x93B0, 0x93D0}, {},                                   {Model::astc}},
  {"astc6x6",     astc,       rgba, u8,  6, 16, {165, 166}, {},       {0x93B4, 0x93D4}, {},                                   {Model::astc}},
  {"astc8x8",     astc,       rgba, u8,  8, 16, {171, 172}, {},       {0x93B7, 0x93D7}, {},                                   {Model::astc}},
  {"astc4x4-hdr", astc,       rgba, f32, 4, 16, {1000066000}, {},     {0x93B0},         {},                                   {Model::astc}},
  {"astc6x6-hdr", astc,       rgba, f32, 6, 16, {1000066004}, {},     {0x93B4},         {},                                   {Model::astc}},
  {"uastc",       blocks,     rgba, u8,  4, 16, {},         {},       {},               {encode_uastc, decode_uastc},         {Model::uastc}},
});

/// These are only read, but for "bc1a", which "bc1" becomes when it has holes.
constexpr auto others = std::to_array<PixelFormat>({
  {"bc1a",          blocks, rgba, u8,   4,  8, {133, 134}, {71, 72}, {0x83F1, 0x8C4D}, {encode_bc1, decode_bc1}, {Model::bc1, 1}},
  {"bc2",           blocks, rgba, u8,   4, 16, {135, 136}, {74, 75}, {0x83F2, 0x8C4E}, {nullptr, decode_bc2}},
  {"bc4s",          blocks, gray, u8,   4,  8, {140},      {81},     {0x8DBC},         {nullptr, decode_bc4_signed}},
  {"bc5s",          blocks, rg,   u8,   4, 16, {142},      {84},     {0x8DBE},         {nullptr, decode_bc5_signed}},
  {"bc6hs",         blocks, rgb,  f32,  4, 16, {144},      {96},     {0x8E8E},         {nullptr, decode_bc6h_signed}},
  {"etc1",          blocks, rgb,  u8,   4,  8, {},         {},       {0x8D64},         {nullptr, decode_etc2_rgb}},
  {"etc2a1",        blocks, rgba, u8,   4,  8, {149, 150}, {},       {0x9276, 0x9277}, {nullptr, decode_etc2_rgba1}},
  {"eac-rs",        blocks, gray, u16,  4,  8, {154},      {},       {0x9271},         {nullptr, decode_eac_r_signed}},
  {"eac-rgs",       blocks, rg,   u16,  4, 16, {156},      {},       {0x9273},         {nullptr, decode_eac_rg_signed}},
  {"rgb8",          plain,  rgb,  u8,   1,  3, {23, 29},   {},       {0x8051, 0x8C41}},
  {"rg16",          plain,  rg,   u16,  1,  4, {77},       {35},     {0x822C}},
  {"rgba16",        plain,  rgba, u16,  1,  8, {91},       {11},     {0x805B}},
  {"rgb16f",        half,   rgb,  f32,  1,  6, {90},       {},       {0x881B}},
  {"r32f",          plain,  gray, f32,  1,  4, {100},      {41},     {0x822E}},
  {"rg32f",         plain,  rg,   f32,  1,  8, {103},      {16},     {0x8230}},
  {"rgb32f",        plain,  rgb,  f32,  1, 12, {106},      {6},      {0x8815}},
  {"bgr8",          bgra,   rgb,  u8,   1,  3, {30, 36}},
  {"bgrx8",         masked, rgb,  u8,   1,  4, {},         {88, 93}, {}, {}, {}, {0xFF0000, 0xFF00, 0xFF}},
  {"b5g6r5",        masked, rgb,  u8,   1,  2, {4},        {85},     {}, {}, {}, {0xF800, 0x7E0, 0x1F}},
  {"bgr5a1",        masked, rgba, u8,   1,  2, {8},        {86},     {}, {}, {}, {0x7C00, 0x3E0, 0x1F, 0x8000}},
  {"bgra4",         masked, rgba, u8,   1,  2, {},         {115},    {}, {}, {}, {0xF00, 0xF0, 0xF, 0xF000}},
  {"rgb10a2",       masked, rgba, u16,  1,  4, {64},       {24},     {}, {}, {}, {0x3FF, 0xFFC00, 0x3FF00000, 0xC0000000}},
  {"a8",            masked, gray, u8,   1,  1, {},         {65},     {}, {}, {}, {0xFF}},
  other_astc("astc5x4", 5, 4, 1), other_astc("astc5x4-hdr", 5, 4, 1),
  other_astc("astc5x5", 5, 5, 2), other_astc("astc5x5-hdr", 5, 5, 2),
  other_astc("astc6x5", 6, 5, 3), other_astc("astc6x5-hdr", 6, 5, 3),
  other_astc("astc8x5", 8, 5, 5), other_astc("astc8x5-hdr", 8, 5, 5),
  other_astc("astc8x6", 8, 6, 6), other_astc("astc8x6-hdr", 8, 6, 6),
  other_astc("astc8x8-hdr", 8, 8, 7),
  other_astc("astc10x5", 10, 5, 8), other_astc("astc10x5-hdr", 10, 5, 8),
  other_astc("astc10x6", 10, 6, 9), other_astc("astc10x6-hdr", 10, 6, 9),
  other_astc("astc10x8", 10, 8, 10), other_astc("astc10x8-hdr", 10, 8, 10),
  other_astc("astc10x10", 10, 10, 11), other_astc("astc10x10-hdr", 10, 10, 11),
  other_astc("astc12x10", 12, 10, 12), other_astc("astc12x10-hdr", 12, 10, 12),
  other_astc("astc12x12", 12, 12, 13), other_astc("astc12x12-hdr", 12, 12, 13),
});
// clang-format on

/// Null if no format passes the test.
template <class Test>
const PixelFormat* first_format(Test test) {
  for (const auto table : {std::span<const PixelFormat>(written), {others}}) {
    if (const auto found = std::ranges::find_if(table, test); found != table.end()) return &*found;
  }
  return nullptr;
}

}  // namespace

uint32_t PixelFormat::word_bytes() const {
  if (is_compressed()) return 1;
  if (coding == plain || coding == bgra || coding == half) return block_bytes / channel_count();
  return block_bytes;
}

uint64_t PixelFormat::row_bytes(int width) const {
  return static_cast<uint64_t>(divide_up(width, block_side)) * block_bytes;
}

uint64_t PixelFormat::image_bytes(int width, int height) const {
  return row_bytes(width) * divide_up(height, block_height());
}

float PixelFormat::min_value() const {
  return is_float() && (coding == plain || coding == half) ? -max_value() : 0;
}

float PixelFormat::max_value() const {
  if (!is_float()) return 1;
  if (coding == plain) return std::numeric_limits<float>::max();
  if (coding == rgb9e5) return max_rgb9e5;
  return coding == r11g11b10f ? max_r11g11b10f : max_half;
}

std::vector<std::string> writable_format_names() {
  std::vector<std::string> names;
  names.reserve(written.size());
  for (const PixelFormat& format : written) names.emplace_back(format.name);
  return names;
}

const PixelFormat& pixel_format(std::string_view name) {
  const PixelFormat* found = first_format([&](const PixelFormat& f) { return f.name == name; });
  if (found == nullptr) fail(ErrorKind::internal, "there is no pixel format '{}'", name);
  return *found;
}

std::optional<TaggedFormat> find_format(ApiCode PixelFormat::* api, uint32_t code) {
  const PixelFormat* found = first_format([&](const PixelFormat& format) {
    return code == (format.*api).linear || code == (format.*api).srgb;
  });
  if (code == 0 || found == nullptr) return std::nullopt;
  return TaggedFormat{*found, code == (found->*api).srgb};
}

}  // namespace kiln
