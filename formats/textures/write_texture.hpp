#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "kiln/core/error.hpp"
#include "kiln/core/texture.hpp"
#include "kiln/formats/bytes/byte_sink.hpp"
#include "kiln/formats/gpu/dds.hpp"
#include "kiln/formats/gpu/pixel_format.hpp"

namespace kiln {

enum class Container { ktx2, dds, ktx, png, tga, webp, exr, hdr, tif };

/// The extensions that Kiln writes images under, the default first.
std::span<const std::string_view> container_extensions();

/// `extension` is in lower case and has no dot.
std::optional<Container> container_for(std::string_view extension);

/// GPU containers have pixel formats and mips. The others are pictures.
inline bool is_gpu_container(Container container) { return container <= Container::ktx; }

struct EncodeOptions {
  Container container = Container::ktx2;
  /// For GPU containers. Null picks `default_format`.
  const PixelFormat* format = nullptr;
  bool zstd = false;
  DdsHeader dds_header = DdsHeader::dx10;
  /// Alpha under this becomes a hole in BC1.
  float alpha_cutoff = 0.5F;
  /// Writes gray as RGBA in pictures too.
  bool expand_gray = false;
  /// libdeflate's, 1 to 12. At 4, files are about a tenth larger than at zlib's usual level.
  int png_level = 4;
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
/// whatever the file cannot hold.
Warnings write_texture(const Texture& texture, const EncodeOptions& options, ByteSink& sink);

/// The image as it would be read back from such a file, compression and all.
Image as_stored(const Image& image, const EncodeOptions& options);

}  // namespace kiln
