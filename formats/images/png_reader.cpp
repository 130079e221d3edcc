#include <spng.h>

#include <memory>
#include <new>

#include "kiln/core/convert.hpp"
#include "kiln/formats/bytes/compression.hpp"
#include "kiln/formats/images/codecs.hpp"
#include "kiln/formats/images/png_fast_path.hpp"

namespace kiln {
namespace {

/// A few kilobytes of one-bit rows can declare a gigabyte, and interlaced ones come in no order
/// that an image could grow in. So a larger image is read once before it gets its memory.
constexpr size_t max_unproven_bytes = size_t{64} << 20;

[[noreturn]] void fail_damaged(std::string_view cause) {
  fail(ErrorKind::invalid, "the PNG data is truncated or damaged: {}", cause);
}

void check(int status) {
  if (status != 0) fail_damaged(spng_strerror(status));
}

using Decoder = std::unique_ptr<spng_ctx, void (*)(spng_ctx*)>;

Decoder decoder_for(ByteView bytes) {
  Decoder png(spng_ctx_new(0), spng_ctx_free);
  if (!png) throw std::bad_alloc();
  check(spng_set_png_buffer(png.get(), bytes.data(), bytes.size()));
  return png;
}

/// Throws unless all rows are there. It holds one at a time.
void check_rows(ByteView bytes, size_t row_bytes) {
  const Decoder png = decoder_for(bytes);
  Bytes row(row_bytes);
  int status = spng_decode_image(png.get(), nullptr, 0, SPNG_FMT_PNG, SPNG_DECODE_PROGRESSIVE);
  while (status == 0) status = spng_decode_scanline(png.get(), row.data(), row.size());
  if (status != SPNG_EOI) check(status);
}

int stored_channels(const spng_ihdr& header) {
  switch (header.color_type) {
    case SPNG_COLOR_TYPE_GRAYSCALE_ALPHA: return 2;
    case SPNG_COLOR_TYPE_TRUECOLOR: return 3;
    case SPNG_COLOR_TYPE_TRUECOLOR_ALPHA: return 4;
    default: return 1;
  }
}

}  // namespace

Image decode_png(ByteView bytes) {
  const Decoder png = decoder_for(bytes);
  spng_ihdr header{};
  check(spng_get_ihdr(png.get(), &header));
  check_image_size(header.width, header.height);
  const int stored = stored_channels(header);
  const uint64_t bits = uint64_t{header.width} * header.height * stored * header.bit_depth;
  if (bits / 8 > bytes.size() * max_deflate_ratio) fail_damaged("it is too short for its size");

  spng_trns transparency{};
  const bool keyed = spng_get_trns(png.get(), &transparency) == 0 && stored % 2 == 1;
  const bool indexed = header.color_type == SPNG_COLOR_TYPE_INDEXED;
  const bool deep = header.bit_depth == 16;
  const Layout layout{picture_channels((indexed ? 3 : stored) + (keyed ? 1 : 0)),
                      deep ? Sample::u16 : Sample::u8};
  // libspng expands palettes, colour keys and samples under a byte only on the way to RGBA.
  const bool expand = indexed || keyed || header.bit_depth < 8;
  const auto width = static_cast<int>(header.width);
  const auto height = static_cast<int>(header.height);
  if (!expand && header.interlace_method == SPNG_INTERLACE_NONE) {
    if (std::optional<Image> plain = decode_plain_png(bytes, width, height, layout))
      return std::move(*plain);
  }
  const Layout decoded = expand ? layout.with(Channels::rgba) : layout;
  const size_t row_bytes = decoded.texel_bytes() * width;
  if (row_bytes * height > max_unproven_bytes) check_rows(bytes, row_bytes);
  Image image(width, height, decoded);
  const spng_format expanded = deep ? SPNG_FMT_RGBA16 : SPNG_FMT_RGBA8;
  check(spng_decode_image(png.get(), image.row(0), image.bytes().size(),
                          expand ? expanded : SPNG_FMT_PNG, keyed ? SPNG_DECODE_TRNS : 0));
  if (image.layout() == layout) return image;
  return convert(image, layout);
}

}  // namespace kiln
