#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kiln/blocks/blocks.hpp"
#include "kiln/core/image.hpp"

namespace kiln {

/// How a format packs its texels.
enum class Coding {
  plain,   ///< Exactly an image's bytes.
  bgra,    ///< Those, with red and blue swapped.
  half,    ///< An image's floats, as halves.
  masked,  ///< By the format's `masks`.
  fields,  ///< By the format's `fields`.
  rgb9e5,
  r11g11b10f,
  blocks,  ///< By the format's `codec`.
  astc,    ///< By astcenc.
};

/// The colour models of Khronos's Data Format Specification.
enum class ColorModel : uint8_t {
  rgbsda = 1,
  bc1 = 128,
  bc2,
  bc3,
  bc4,
  bc5,
  bc6h,
  bc7,
  etc2 = 161,
  astc,
  uastc = 166,
};

struct BlockCodec {
  BlockEncoder encode = nullptr;
  BlockDecoder decode = nullptr;
};

/// What the descriptor of a KTX2 file says of a block.
struct BlockDescriptor {
  ColorModel model = ColorModel::rgbsda;
  uint8_t channel = 0;  ///< The model's number for what the block holds, or its first half.
  std::optional<uint8_t> second_half;
};

/// As Vulkan names them; `real` is a half or a float.
enum class FieldType : uint8_t { unorm, snorm, uint, sint, real };

/// Where a channel lies in a block of one or more texels.
struct BitField {
  uint8_t offset = 0;  ///< From the lowest bit of the first byte.
  uint8_t bits = 0;    ///< Up to 32. With none, the channel is 0.
  FieldType type = FieldType::unorm;
  int8_t step = 0;  ///< From one texel's offset to the next, or 0 if the block's texels share it.
};

/// A format's number in one graphics API, and that of its sRGB twin. 0 where there is none.
struct ApiCode {
  uint32_t linear = 0;
  uint32_t srgb = 0;

  uint32_t pick(bool is_srgb) const { return is_srgb ? srgb : linear; }
};

/// A way to store texels that a GPU can sample.
struct PixelFormat {
  std::string_view name;
  Coding coding = Coding::plain;
  Channels channels = Channels::rgba;  ///< Of the image that it is made from and decodes to.
  Sample sample = Sample::u8;          ///< Likewise.
  int block_side = 1;
  int block_bytes = 0;
  ApiCode vulkan;
  ApiCode dxgi;
  ApiCode gl;
  BlockCodec codec;
  BlockDescriptor descriptor;
  /// The bits of each channel, in order: for `Coding::masked`, and for a legacy DDS header.
  std::array<uint32_t, 4> masks{};
  std::array<BitField, 4> fields{};
  bool is_yuv = false;    ///< The first three fields are the Y, U and V of video.
  int oblong_height = 0;  ///< Of a block that is not square. `block_side` is then its width.

  int block_height() const { return oblong_height > 0 ? oblong_height : block_side; }
  bool is_compressed() const { return block_side > 1; }
  bool is_float() const { return sample == Sample::f32; }
  /// No API has a number for it: it is transcoded as it loads.
  bool is_universal() const { return descriptor.model == ColorModel::uastc; }
  bool has_srgb() const { return vulkan.srgb != 0 || is_universal(); }
  bool has_alpha() const { return Layout{channels}.has_alpha(); }
  bool has_one_bit_alpha() const { return has_alpha() && is_compressed() && block_bytes == 8; }
  int channel_count() const { return Layout{channels}.channel_count(); }
  /// The size of the integer that byte order applies to.
  uint32_t word_bytes() const;
  /// Of one row of blocks.
  uint64_t row_bytes(int width) const;
  uint64_t image_bytes(int width, int height) const;
  /// The range that survives encoding.
  float min_value() const;
  float max_value() const;
};

/// A format as one file uses it.
struct TaggedFormat {
  PixelFormat format;
  bool srgb = false;
};

/// The values of `--format`.
std::vector<std::string> writable_format_names();

/// Any format that Kiln reads, by name. Throws if there is none.
const PixelFormat& pixel_format(std::string_view name);

/// By a number of one API: `find_format(&PixelFormat::dxgi, 72)`.
std::optional<TaggedFormat> find_format(ApiCode PixelFormat::* api, uint32_t code);

}  // namespace kiln
