#include "kiln/formats/textures/write_texture.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "kiln/core/convert.hpp"
#include "kiln/core/measure.hpp"
#include "kiln/formats/gpu/ktx1.hpp"
#include "kiln/formats/gpu/ktx2.hpp"
#include "kiln/formats/gpu/texel_encoder.hpp"
#include "kiln/formats/images/codecs.hpp"
#include "kiln/formats/oiio/oiio.hpp"
#include "kiln/formats/openexr/openexr.hpp"
#include "kiln/formats/textures/read_texture.hpp"
#include "kiln/formats/textures/storage_loss.hpp"

namespace kiln {
namespace {

/// In the order of `Container`, and then the longer spellings.
constexpr auto written_extensions = std::to_array<std::string_view>(
    {"ktx2", "dds", "ktx", "png", "tga", "webp", "jpg", "exr", "hdr", "tif", "tiff", "jpeg"});

std::string_view name_of(Container container) {
  return written_extensions[static_cast<size_t>(container)];
}

const PixelFormat& format_for(const Layout& layout, const EncodeOptions& options) {
  return options.format != nullptr ? *options.format : default_format(layout);
}

/// BC1 has a variant with holes, for images whose opacity needs it.
const PixelFormat& format_for(std::span<const Image> images, const EncodeOptions& options) {
  const Layout& layout = images.front().layout();
  const PixelFormat& format = format_for(layout, options);
  const bool holes =
      format.name == "bc1" && layout.has_opacity() && !std::ranges::all_of(images, is_opaque);
  return holes ? pixel_format("bc1a") : format;
}

Channels picture_channels_for(const Layout& layout, const EncodeOptions& options) {
  using enum Container;
  const Container container = options.container;
  if (container == hdr || layout.channels == Channels::rg) return Channels::rgb;
  if (container == jpg)
    return layout.is_gray() && !options.expand_gray ? Channels::gray : Channels::rgb;
  if (!layout.is_gray()) return layout.channels;
  if (options.expand_gray) return Channels::rgba;
  if (layout.has_alpha() && (container == tga || container == webp)) return Channels::rgba;
  return container == webp ? Channels::rgb : layout.channels;
}

Sample picture_sample_for(const Layout& layout, Container container) {
  switch (container) {
    case Container::exr:
    case Container::hdr: return Sample::f32;
    case Container::tif: return layout.sample;
    case Container::png:
      // The sRGB curve makes 8 bits enough for light. Data has no such help.
      if (layout.sample == Sample::f32) return layout.is_color() ? Sample::u8 : Sample::u16;
      return layout.sample;
    default: return Sample::u8;
  }
}

Layout picture_layout(const Layout& source, const EncodeOptions& options) {
  Layout layout = source.with(picture_channels_for(source, options))
                      .with(picture_sample_for(source, options.container));
  if (source.is_color()) {
    layout.content = layout.sample == Sample::f32 ? Content::linear_color : Content::srgb_color;
  }
  return layout;
}

Image stacked(const Texture::Level& images) {
  const Image& first = images.front();
  check_image_size(first.width(), first.height() * static_cast<int64_t>(images.size()));
  Image strip(first.width(), first.height() * static_cast<int>(images.size()), first.layout());
  uint8_t* out = strip.row(0);
  for (const Image& image : images) out = std::ranges::copy(image.bytes(), out).out;
  return strip;
}

void write_picture(const Image& image, const Layout& layout, const EncodeOptions& options,
                   ByteSink& sink) {
  switch (options.container) {
    case Container::png: return write_png(image, layout, options.png_level, sink);
    case Container::tga: return write_tga(image, layout, sink);
    case Container::webp: return write_webp(image, layout, options.lossy, sink);
    case Container::jpg: return write_jpeg(image, layout, options.lossy.value_or(90), sink);
    case Container::hdr: return write_radiance(image, layout, sink);
    case Container::exr: return openexr().encode(image, layout, sink);
    default: return oiio().encode(image, layout, "tiff", sink);
  }
}

Image read_picture(ByteView file, const Layout& layout) {
  Image image = std::move(decode_texture(file, {.keep_zero_alpha = true}).texture.base());
  image.reinterpret(layout.content);
  return convert(image, layout);
}

void write_and_measure(const Image& image, const Layout& layout, const EncodeOptions& options,
                       ByteSink& sink, Distortion& distortion) {
  MemorySink file;
  write_picture(image, layout, options, file);
  sink.write(file.bytes());
  distortion.add(image, read_picture(file.bytes(), layout), channels_to_measure(image, layout));
}

Warnings write_as_picture(const Texture::Level& images, const EncodeOptions& options,
                          ByteSink& sink, Distortion* distortion) {
  const Layout layout = picture_layout(images.front().layout(), options);
  const Image strip = images.size() > 1 ? stacked(images) : Image();
  const Image& image = images.size() > 1 ? strip : images.front();
  if (distortion != nullptr) {
    write_and_measure(image, layout, options, sink, *distortion);
  } else {
    write_picture(image, layout, options, sink);
  }
  const float most = layout.sample == Sample::f32 ? std::numeric_limits<float>::max() : 1;
  const bool is_signed = layout.sample == Sample::f32 && options.container != Container::hdr;
  return storage_losses(images, {name_of(options.container), layout, is_signed ? -most : 0, most});
}

TexelEncoder encoder_for(std::span<const Image> images, const EncodeOptions& options) {
  return {format_for(images, options),
          images.front().layout(),
          {options.quality, options.alpha_cutoff}};
}

Warnings gpu_warnings(const Texture::Level& images, const TexelEncoder& encoder,
                      const EncodeOptions& options) {
  const PixelFormat& format = encoder.format().format;
  const Image& base = images.front();
  const std::string_view name = format_for(base.layout(), options).name;
  Warnings warnings = storage_losses(images, {name, encoder.layout(), format.min_value(),
                                              format.max_value(), format.has_one_bit_alpha()});
  if (options.format == nullptr && base.layout().content == Content::data &&
      base.layout().sample > format.sample) {
    warnings.push_back(
        fmt::format("{} rounds this 16-bit data to 8 bits; --format rgba32f keeps it whole", name));
  }
  if (base.width() % format.block_side != 0 || base.height() % format.block_side != 0) {
    warnings.push_back(fmt::format(
        "{0}x{1} is no whole number of {2}x{2} blocks, so WebGL, Direct3D or wgpu may refuse it; "
        "use --fit-blocks resize",
        base.width(), base.height(), format.block_side));
  }
  return warnings;
}

}  // namespace

std::span<const std::string_view> container_extensions() { return written_extensions; }

std::optional<Container> container_for(std::string_view extension) {
  const auto index = std::ranges::find(written_extensions, extension) - written_extensions.begin();
  if (index == std::ssize(written_extensions)) return std::nullopt;
  if (extension == "jpeg") return Container::jpg;
  return extension == "tiff" ? Container::tif : static_cast<Container>(index);
}

const PixelFormat& default_format(const Layout& layout) {
  const bool floats = layout.sample == Sample::f32;
  if (!layout.is_color() && layout.channels == Channels::gray) {
    if (floats) return pixel_format("r16f");
    return pixel_format(layout.sample == Sample::u16 ? "r16" : "r8");
  }
  if (!layout.is_color() && layout.channels == Channels::rg) {
    return pixel_format(floats ? "rg16f" : "rg8");
  }
  return pixel_format(floats ? "rgba16f" : "rgba8");
}

void check_pairing(const EncodeOptions& options) {
  const std::string_view container = name_of(options.container);
  if (options.zstd && options.container != Container::ktx2) {
    refuse("--zstd needs a ktx2 output, not {}", container);
  }
  if (options.lossy && !can_be_lossy(options.container)) {
    refuse("--lossy needs a webp or jpg output, not {}", container);
  }
  if (options.format == nullptr) return;
  const std::string_view format = options.format->name;
  if (!is_gpu_container(options.container)) {
    refuse("--format {} needs a ktx2, dds or ktx output, not {}", format, container);
  }
  if (options.format->is_universal() && options.container != Container::ktx2) {
    refuse("{} cannot hold {}; write ktx2", container, format);
  }
  if (options.container != Container::dds) return;
  if (!dds_can_hold(*options.format, DdsHeader::dx10)) {
    refuse("dds cannot hold {}; write ktx2 or ktx", format);
  }
  if (!dds_can_hold(*options.format, options.dds_header)) {
    refuse("a legacy dds header cannot describe {}; use --dds-header dx10", format);
  }
}

Sample working_sample(Sample source, const EncodeOptions& options) {
  const bool deep = options.format != nullptr && options.format->sample != Sample::u8;
  return std::max(source, deep ? Sample::u16 : Sample::u8);
}

bool keeps_alpha(const Layout& layout, const EncodeOptions& options) {
  if (is_gpu_container(options.container)) return format_for(layout, options).has_alpha();
  return picture_layout(layout, options).has_alpha();
}

Warnings write_texture(const Texture& texture, const EncodeOptions& options, ByteSink& sink,
                       Distortion* distortion) {
  const Texture::Level& images = texture.levels.front();
  if (!is_gpu_container(options.container))
    return write_as_picture(images, options, sink, distortion);

  TexelEncoder encoder = encoder_for(images, options);
  if (distortion != nullptr) encoder.measure(images, *distortion);
  switch (options.container) {
    case Container::dds: write_dds(texture, encoder, options.dds_header, sink); break;
    case Container::ktx: write_ktx1(texture, encoder, sink); break;
    default: write_ktx2(texture, encoder, options.zstd, sink); break;
  }
  return gpu_warnings(images, encoder, options);
}

Image as_stored(const Image& image, const EncodeOptions& options) {
  if (is_gpu_container(options.container))
    return encoder_for({&image, 1}, options).round_trip(image);
  const Layout layout = picture_layout(image.layout(), options);
  if (!options.is_lossy_picture()) return convert(image, layout);
  MemorySink file;
  write_picture(image, layout, options, file);
  return read_picture(file.bytes(), layout);
}

}  // namespace kiln
