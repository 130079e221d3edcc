#include "kiln/formats/models/pictures/encode.hpp"

#include <cstring>

#include "kiln/core/convert.hpp"
#include "kiln/formats/images/codecs.hpp"
#include "kiln/formats/images/webp.hpp"
#include "kiln/formats/textures/write_texture.hpp"
#include "kiln/texture/channels.hpp"

namespace kiln::pictures {
namespace {

using scene::Role;

int by_quality(Quality quality, int fast, int normal, int best) {
  if (quality == Quality::normal) return normal;
  return quality == Quality::fast ? fast : best;
}

Bytes webp_of(const Image& image, const WebpSettings& settings) {
  MemorySink sink;
  write_webp(image, image.layout().with(Sample::u8), settings, sink);
  return std::move(sink).take();
}

/// Lossy codecs spend their bits on brightness, and few on what differs between the channels. So
/// those that nobody reads copy one that is read.
Image without_unread(const Image& image, int channels) {
  const int kept = (channels & blue) != 0 ? 2 : ((channels & green) != 0 ? 1 : 0);
  std::vector<ChannelFill> fills;
  for (int to = 0; to < alpha_index; ++to) {
    if ((channels >> to & 1) == 0)
      fills.push_back({to, (channels & rgb) != 0 ? &image : nullptr, kept});
  }
  return fill_channels(image, fills, {});
}

/// Whether most texels repeat the one to their left or above, as in palettes and drawings.
bool is_flat(const Image& image) {
  const size_t size = image.layout().texel_bytes();
  size_t fresh = 0;
  for (int y = 1; y < image.height(); ++y) {
    for (int x = 1; x < image.width(); ++x) {
      const uint8_t* texel = image.texel(x, y);
      fresh += std::memcmp(texel, image.texel(x - 1, y), size) != 0 &&
                       std::memcmp(texel, image.texel(x, y - 1), size) != 0
                   ? 1
                   : 0;
    }
  }
  return fresh < image.texel_count() / 50;
}

/// An error in roughness or occlusion shows less than one in colour or in a normal. Sharp chroma
/// suits the eye, but costs time, and up to a decibel on flat colours.
WebpSettings lossy_webp(const Treatment& treatment) {
  const Role role = treatment.reading.role;
  const int usual = role == Role::data ? 76 : 80;
  return {.quality = treatment.settings.lossy > 0 ? treatment.settings.lossy : usual,
          .effort = by_quality(treatment.settings.quality, 2, 4, 6),
          .sharp_chroma = role == Role::color && treatment.settings.quality == Quality::best};
}

/// Lossless where that costs little more, and for pixel art even where it costs much.
Bytes encode_webp(const Image& image, const Treatment& treatment) {
  constexpr size_t small_texels = size_t{64} * 64;
  constexpr size_t trifling_bytes = 1024;
  const WebpSettings lossless{.effort = by_quality(treatment.settings.quality, 1, 3, 6)};
  if (treatment.is_lossless) return webp_of(image, lossless);
  Bytes lossy = webp_of(image, lossy_webp(treatment));
  const bool shows_texels = treatment.reading.shows_texels;
  if (treatment.settings.lossy > 0 ||
      (!shows_texels && image.texel_count() > small_texels && !is_flat(image))) {
    return lossy;
  }
  Bytes exact = webp_of(image, lossless);
  return exact.size() <= lossy.size() * (shows_texels ? 4 : 1) + trifling_bytes ? exact : lossy;
}

}  // namespace

Bytes encode(const Texture& texture, const Treatment& treatment) {
  const Settings& settings = treatment.settings;
  const Reading& reading = treatment.reading;
  MemorySink sink;
  if (settings.format == Format::uastc) {
    EncodeOptions options{
        .format = &pixel_format("uastc"), .zstd = true, .quality = settings.quality};
    if (reading.cutoff > 0) options.alpha_cutoff = reading.cutoff;
    write_texture(texture, options, sink);
    return std::move(sink).take();
  }
  const bool has_alpha = texture.base().layout().has_alpha();
  if (settings.format == Format::png || (settings.format == Format::jpeg && has_alpha)) {
    // glTF ignores a file's colour tags. Without one, an image in two roles can be one file.
    write_png(texture.base(), texture.base().layout().with(Content::data),
              by_quality(settings.quality, 4, 7, 10), sink);
    return std::move(sink).take();
  }
  const bool has_unread = (reading.channels & rgb) != rgb && !treatment.is_lossless;
  const Image thinned = has_unread ? without_unread(texture.base(), reading.channels) : Image();
  const Image& image = has_unread ? thinned : texture.base();
  if (settings.format == Format::webp) return encode_webp(image, treatment);
  write_jpeg(image, image.layout().with(Sample::u8), settings.lossy > 0 ? settings.lossy : 90,
             sink);
  return std::move(sink).take();
}

}  // namespace kiln::pictures
