#include "kiln/formats/images/webp.hpp"

#include <webp/decode.h>
#include <webp/encode.h>

#include <memory>
#include <new>

#include "kiln/core/convert.hpp"
#include "kiln/formats/images/codecs.hpp"

namespace kiln {

Image decode_webp(ByteView bytes) {
  WebPBitstreamFeatures features{};
  if (WebPGetFeatures(bytes.data(), bytes.size(), &features) == VP8_STATUS_OK) {
    if (features.has_animation != 0) {
      fail(ErrorKind::unsupported, "animated WebP is not supported; save one frame of it");
    }
    const bool alpha = features.has_alpha != 0;
    Image image(features.width, features.height, {alpha ? Channels::rgba : Channels::rgb});
    const auto decode = alpha ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
    if (decode(bytes.data(), bytes.size(), image.row(0), image.bytes().size(),
               static_cast<int>(image.row_bytes())) != nullptr) {
      return image;
    }
  }
  fail(ErrorKind::invalid, "the WebP data is truncated or damaged");
}

void write_webp(const Image& image, const Layout& layout, std::optional<int> quality,
                ByteSink& sink) {
  write_webp(image, layout, {.quality = quality, .effort = quality ? 4 : 2}, sink);
}

void write_webp(const Image& image, const Layout& layout, const WebpSettings& settings,
                ByteSink& sink) {
  const std::optional<int> quality = settings.quality;
  if (image.width() > WEBP_MAX_DIMENSION || image.height() > WEBP_MAX_DIMENSION) {
    fail(ErrorKind::limit, "WebP holds at most {} pixels a side; write PNG", WEBP_MAX_DIMENSION);
  }
  WebPConfig config{};
  WebPPicture picture{};
  WebPMemoryWriter file{};
  WebPMemoryWriterInit(&file);
  const std::unique_ptr<WebPPicture, void (*)(WebPPicture*)> picture_owner(&picture,
                                                                           WebPPictureFree);
  const std::unique_ptr<WebPMemoryWriter, void (*)(WebPMemoryWriter*)> file_owner(
      &file, WebPMemoryWriterClear);
  const bool ready = WebPConfigInit(&config) != 0 && WebPPictureInit(&picture) != 0 &&
                     (quality || WebPConfigLosslessPreset(&config, settings.effort) != 0);
  if (quality) {
    config.quality = static_cast<float>(*quality);
    config.method = settings.effort;
    config.use_sharp_yuv = settings.sharp_chroma ? 1 : 0;
  }
  config.exact = 1;  // Keeps the colour under alpha 0.
  picture.use_argb = 1;
  picture.width = image.width();
  picture.height = image.height();
  picture.writer = WebPMemoryWrite;
  picture.custom_ptr = &file;
  if (!ready || WebPPictureAlloc(&picture) == 0) throw std::bad_alloc();
  for (int y = 0; y < image.height(); ++y) {
    const Image row = convert_rows(image, y, 1, layout.with(Channels::rgba));
    uint32_t* out = picture.argb + static_cast<ptrdiff_t>(y) * picture.argb_stride;
    for (int x = 0; x < image.width(); ++x) {
      const uint8_t* rgba = row.texel(x, 0);
      out[x] = uint32_t{rgba[3]} << 24 | rgba[0] << 16 | rgba[1] << 8 | rgba[2];
    }
  }
  if (WebPEncode(&config, &picture) == 0) {
    fail(ErrorKind::internal, "libwebp failed with code {}", static_cast<int>(picture.error_code));
  }
  sink.write({file.mem, file.size});
}

}  // namespace kiln
