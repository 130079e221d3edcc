#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "kiln/core/error.hpp"
#include "kiln/core/texture.hpp"
#include "kiln/formats/bytes/byte_sink.hpp"
#include "kiln/formats/gpu/dds.hpp"
#include "kiln/formats/gpu/pixel_format.hpp"
#include "kiln/texture/distortion.hpp"

namespace kiln {

enum class Container { ktx2, dds, ktx, png, tga, webp, jpg, exr, hdr, tif };

/// The extensions that Kiln writes images under, the default first.
std::span<const std::string_view> container_extensions();

/// `extension` is in lower case and has no dot.
std::optional<Container> container_for(std::string_view extension);

/// GPU containers have pixel formats and mips. The others are pictures.
inline bool is_gpu_container(Container container) { return container <= Container::ktx; }

inline bool can_be_lossy(Container container) {
  return container == Container::webp || container == Container::jpg;
}

struct EncodeOptions {
  Container container = Container::ktx2;
  /// For GPU containers. Null picks `default_format`.
  const PixelFormat* format = nullptr;
  bool zstd = false;
  DdsHeader dds_header = DdsHeader::dx10;
  Quality quality = Quality::normal;
  /// Of an alpha test, which block formats then leave as it is. BC1 makes holes of what fails it.
  std::optional<float> alpha_cutoff;
  /// From 1 to 100. Without it WebP is lossless, and JPEG takes 90.
  std::optional<int> lossy;
  /// Writes gray as RGBA in pictures too.
  bool expand_gray = false;
  /// libdeflate's, 1 to 12. At 4, files are about a tenth larger than at zlib's usual level.
  int png_level = 4;

  bool is_lossy_picture() const { return container == Container::jpg || lossy.has_value(); }
  int block_side() const { return format != nullptr ? format->block_side : 1; }
};

/// Uncompressed: RGBA for colour, which alone can be tagged sRGB, and as few channels as hold data.
const PixelFormat& default_format(const Layout& layout);

/// Throws a usage error for a pairing that cannot be, such as ASTC in DDS.
void check_pairing(const EncodeOptions& options);

/// The precision worth computing in, for a result that is made from `source` and written so.
Sample working_sample(Sample source, const EncodeOptions& options);

/// Whether an alpha channel would reach the file.
bool keeps_alpha(const Layout& layout, const EncodeOptions& options);

/// A picture gets level 0 alone, with faces or slices one below another. Returns a warning for
/// whatever the file cannot hold. What level 0 loses is added to `distortion`, if there is one.
Warnings write_texture(const Texture& texture, const EncodeOptions& options, ByteSink& sink,
                       Distortion* distortion = nullptr);

/// The image as it would be read back from such a file, compression and all.
Image as_stored(const Image& image, const EncodeOptions& options);

}  // namespace kiln
