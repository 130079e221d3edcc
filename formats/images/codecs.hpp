#pragma once

#include <optional>

#include "kiln/core/error.hpp"
#include "kiln/core/image.hpp"
#include "kiln/formats/bytes/byte_sink.hpp"

// The picture formats that come by the thousand, read and written without OpenImageIO. A decoder
// takes integer samples for sRGB colour and leaves the colour under transparent texels alone. A
// writer converts to the `layout` that it is given as it goes, which spares a copy of the image.
namespace kiln {

Image decode_png(ByteView bytes);
/// Any channels but RG, 8 or 16 bits.
void write_png(const Image& image, const Layout& layout, int level, ByteSink& sink);

Image decode_jpeg(ByteView bytes, Warnings& warnings);
/// 8-bit gray or RGB. `quality` is from 1 to 100.
void write_jpeg(const Image& image, const Layout& layout, int quality, ByteSink& sink);

Image decode_webp(ByteView bytes);
/// 8-bit RGB or RGBA. Colour is lossless unless it has a `quality`, from 1 to 100. Alpha always is.
void write_webp(const Image& image, const Layout& layout, std::optional<int> quality,
                ByteSink& sink);

/// TGA has no magic number, so this judges whether the header makes sense.
bool looks_like_tga(ByteView bytes);
Image decode_tga(ByteView bytes);
/// Uncompressed and bottom-up, which every engine reads. 8-bit gray, RGB or RGBA.
void write_tga(const Image& image, const Layout& layout, ByteSink& sink);

bool looks_like_pcx(ByteView bytes);
Image decode_pcx(ByteView bytes);

Image decode_radiance(ByteView bytes);
/// Float RGB.
void write_radiance(const Image& image, const Layout& layout, ByteSink& sink);

}  // namespace kiln
