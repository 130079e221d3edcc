#include "kiln/formats/gpu/pixel_format.hpp"

#include <limits>

#include "kiln/core/error.hpp"
#include "kiln/core/small_floats.hpp"

namespace kiln {
namespace {

using enum Channels;
using enum Coding;
using enum Sample;

// clang-format off
constexpr auto formats = std::to_array<PixelFormat>({
  // Written and read.                      Block  Vulkan      DXGI      OpenGL
  {"r8",         plain,      gray, u8,  1,  1, {9},        {61},     {0x8229}},
  {"rg8",        plain,      rg,   u8,  1,  2, {16},       {49},     {0x822B}},
  {"rgba8",      plain,      rgba, u8,  1,  4, {37, 43},   {28, 29}, {0x8058, 0x8C43}},
  {"r16",        plain,      gray, u16, 1,  2, {70},       {56},     {0x822A}},
  {"r16f",       half,       gray, f32, 1,  2, {76},       {54},     {0x822D}},
  {"rg16f",      half,       rg,   f32, 1,  4, {83},       {34},     {0x822F}},
  {"rgba16f",    half,       rgba, f32, 1,  8, {97},       {10},     {0x881A}},
  {"rgba32f",    plain,      rgba, f32, 1, 16, {109},      {2},      {0x8814}},
  {"rgb9e5",     rgb9e5,     rgb,  f32, 1,  4, {123},      {67},     {0x8C3D}},
  {"r11g11b10f", r11g11b10f, rgb,  f32, 1,  4, {122},      {26},     {0x8C3A}},
  {"bc1",        bc1,        rgb,  u8,  4,  8, {131, 132}, {71, 72}, {0x83F0, 0x8C4C}},
  {"bc3",        bc3,        rgba, u8,  4, 16, {137, 138}, {77, 78}, {0x83F3, 0x8C4F}},
  {"bc4",        bc4,        gray, u8,  4,  8, {139},      {80},     {0x8DBB}},
  {"bc5",        bc5,        rg,   u8,  4, 16, {141},      {83},     {0x8DBD}},
  {"astc4x4",    astc,       rgba, u8,  4, 16, {157, 158}, {},       {0x93B0, 0x93D0}},
  {"astc6x6",    astc,       rgba, u8,  6, 16, {165, 166}, {},       {0x93B4, 0x93D4}},
  {"astc8x8",    astc,       rgba, u8,  8, 16, {171, 172}, {},       {0x93B7, 0x93D7}},
  // What "bc1" becomes when it has holes. It must follow "bc1": Direct3D knows only this one.
  {"bc1a",       bc1,        rgba, u8,  4,  8, {133, 134}, {71, 72}, {0x83F1, 0x8C4D}},
  // Only read.
  {"rgb8",       plain,      rgb,  u8,  1,  3, {23, 29},   {},       {0x8051, 0x8C41}},
  {"rg16",       plain,      rg,   u16, 1,  4, {77},       {35},     {0x822C}},
  {"rgba16",     plain,      rgba, u16, 1,  8, {91},       {11},     {0x805B}},
  {"rgb16f",     half,       rgb,  f32, 1,  6, {90},       {},       {0x881B}},
  {"r32f",       plain,      gray, f32, 1,  4, {100},      {41},     {0x822E}},
  {"rg32f",      plain,      rg,   f32, 1,  8, {103},      {16},     {0x8230}},
  {"rgb32f",     plain,      rgb,  f32, 1, 12, {106},      {6},      {0x8815}},
  {"bc2",        bc2,        rgba, u8,  4, 16, {135, 136}, {74, 75}, {0x83F2, 0x8C4E}},
  {"bc4s",       bc4_signed, gray, u8,  4,  8, {140},      {81},     {0x8DBC}},
  {"bc5s",       bc5_signed, rg,   u8,  4, 16, {142},      {84},     {0x8DBE}},
  {"bc6h",       bc6h,       rgb,  f32, 4, 16, {143},      {95},     {0x8E8F}},
  {"bc6hs",      bc6h,       rgb,  f32, 4, 16, {144},      {96},     {0x8E8E}},
  {"bc7",        bc7,        rgba, u8,  4, 16, {145, 146}, {98, 99}, {0x8E8C, 0x8E8D}},
  {"astc5x5",    astc,       rgba, u8,  5, 16, {161, 162}, {},       {0x93B2, 0x93D2}},
  {"astc10x10",  astc,       rgba, u8, 10, 16, {179, 180}, {},       {0x93BB, 0x93DB}},
  {"astc12x12",  astc,       rgba, u8, 12, 16, {183, 184}, {},       {0x93BD, 0x93DD}},
  {"bgr8",       masked,     rgb,  u8,  1,  3, {30, 36},   {},       {}, {0xFF0000, 0xFF00, 0xFF}},
  {"bgrx8",      masked,     rgb,  u8,  1,  4, {},         {88, 93}, {}, {0xFF0000, 0xFF00, 0xFF}},
  {"bgra8",      masked,     rgba, u8,  1,  4, {44, 50},   {87, 91}, {}, {0xFF0000, 0xFF00, 0xFF, 0xFF000000}},
  {"b5g6r5",     masked,     rgb,  u8,  1,  2, {4},        {85},     {}, {0xF800, 0x7E0, 0x1F}},
  {"bgr5a1",     masked,     rgba, u8,  1,  2, {8},        {86},     {}, {0x7C00, 0x3E0, 0x1F, 0x8000}},
  {"bgra4",      masked,     rgba, u8,  1,  2, {},         {115},    {}, {0xF00, 0xF0, 0xF, 0xF000}},
  {"rgb10a2",    masked,     rgba, u16, 1,  4, {64},       {24},     {}, {0x3FF, 0xFFC00, 0x3FF00000, 0xC0000000}},
  {"a8",         masked,     gray, u8,  1,  1, {},         {65},     {}, {0xFF}},
});
// clang-format on

}  // namespace

uint32_t PixelFormat::word_bytes() const {
  if (is_compressed()) return 1;
  if (coding == plain || coding == half) return block_bytes / channel_count();
  return block_bytes;
}

uint64_t PixelFormat::row_bytes(int width) const {
  return static_cast<uint64_t>(divide_up(width, block_side)) * block_bytes;
}

uint64_t PixelFormat::image_bytes(int width, int height) const {
  return row_bytes(width) * divide_up(height, block_side);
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
  for (size_t i = 0; formats[i].name != "bc1a"; ++i) names.emplace_back(formats[i].name);
  return names;
}

const PixelFormat& pixel_format(std::string_view name) {
  for (const PixelFormat& format : formats) {
    if (format.name == name) return format;
  }
  fail(ErrorKind::internal, "there is no pixel format '{}'", name);
}

std::optional<TaggedFormat> find_format(ApiCode PixelFormat::* api, uint32_t code) {
  std::optional<TaggedFormat> found;
  for (const PixelFormat& format : formats) {
    const ApiCode& codes = format.*api;
    if (code != 0 && (code == codes.linear || code == codes.srgb)) {
      found = {format, code == codes.srgb};
    }
  }
  return found;
}

}  // namespace kiln
