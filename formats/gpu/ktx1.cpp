#include "kiln/formats/gpu/ktx1.hpp"

#include <array>

#include "kiln/formats/gpu/extent.hpp"
#include "kiln/formats/gpu/ktx_metadata.hpp"
#include "kiln/formats/gpu/texel_decoder.hpp"
#include "kiln/formats/gpu/texel_encoder.hpp"

namespace kiln {
namespace {

constexpr uint32_t byte_order_mark = 0x04030201;
constexpr int row_alignment = 4;

struct GlDescription {
  uint32_t type = 0;
  uint32_t type_bytes = 0;
  uint32_t format = 0;
  uint32_t internal_format = 0;
  uint32_t base_format = 0;
};

constexpr uint32_t gl_red = 0x1903, gl_rg = 0x8227, gl_rgb = 0x1907, gl_rgba = 0x1908;
constexpr uint32_t gl_bgr = 0x80E0, gl_bgra = 0x80E1;
constexpr uint32_t gl_byte = 0x1401, gl_short = 0x1403, gl_float = 0x1406, gl_half = 0x140B;
constexpr uint32_t gl_packed_5999 = 0x8C3E, gl_packed_10f11f11f = 0x8C3B;

uint32_t gl_type(const PixelFormat& format) {
  if (format.coding == Coding::half) return gl_half;
  if (format.coding == Coding::rgb9e5) return gl_packed_5999;
  if (format.coding == Coding::r11g11b10f) return gl_packed_10f11f11f;
  if (format.sample == Sample::u8) return gl_byte;
  return format.sample == Sample::u16 ? gl_short : gl_float;
}

GlDescription describe(const TaggedFormat& tagged) {
  const PixelFormat& format = tagged.format;
  const uint32_t base = std::array{gl_red, gl_rg, gl_rgb, gl_rgba}[format.channel_count() - 1];
  if (format.is_compressed()) return {0, 1, 0, format.gl.pick(tagged.srgb), base};
  const uint32_t order = format.coding == Coding::bgra ? gl_bgra : base;
  return {gl_type(format), format.word_bytes(), order, format.gl.pick(tagged.srgb), base};
}

/// Filament knows `r11g11b10f` only with the internal format in the type's place, as its cmgen
/// writes it. The key "sh" is Filament's own, and marks a file as meant for it.
GlDescription describe(const TaggedFormat& tagged, const Texture& texture) {
  GlDescription gl = describe(tagged);
  if (gl.type == gl_packed_10f11f11f && texture.metadata.contains("sh")) {
    gl.type = gl.internal_format;
  }
  return gl;
}

TaggedFormat format_of(const GlDescription& gl) {
  std::optional<TaggedFormat> found = find_format(&PixelFormat::gl, gl.internal_format);
  // OpenGL ES 2 files give the internal format no size.
  if (gl.type == gl_byte && gl.internal_format == gl_rgb) found = {pixel_format("rgb8")};
  if (gl.type == gl_byte && gl.internal_format == gl_rgba) found = {pixel_format("rgba8")};
  // The data may be in another type than the one that OpenGL is to keep it in. Filament puts the
  // internal format in the type's place.
  if (!found || (gl.type != describe(*found).type && gl.type != gl.internal_format)) {
    fail(ErrorKind::unsupported, "OpenGL format {:#x} in type {:#x} is not supported",
         gl.internal_format, gl.type);
  }
  if (gl.type == gl_byte && gl.format == gl_bgr) found->format = pixel_format("bgr8");
  if (gl.type == gl_byte && gl.format == gl_bgra) found->format = pixel_format("bgra8");
  return *found;
}

/// OpenGL has one number for both kinds of ASTC, so only the blocks of level 0 can tell.
void settle_astc_range(ByteReader levels, const Extent& extent, TaggedFormat& tagged) {
  if (tagged.format.coding != Coding::astc || tagged.srgb) return;
  levels.skip(sizeof(uint32_t));
  const PixelFormat& hdr = pixel_format(fmt::format("{}-hdr", tagged.format.name));
  const ByteView blocks = levels.take(hdr.image_bytes(extent.width, extent.height) * extent.images);
  if (AstcCodec({hdr}).has_hdr_block(blocks)) tagged.format = hdr;
}

}  // namespace

DecodedTexture decode_ktx1(ByteView bytes) {
  ByteReader reader(bytes, "the KTX file");
  reader.skip(ktx1_magic.size());
  if (reader.u32() != byte_order_mark) {
    fail(ErrorKind::unsupported, "big-endian KTX files are not supported");
  }
  TaggedFormat format = format_of(reader.read<GlDescription>());
  const Extent extent = Extent::checked(reader.read<Extent::Declared>(), format.format);
  const ByteView metadata = reader.take(reader.u32());
  settle_astc_range(reader, extent, format);

  DecodedTexture decoded{.container = "ktx", .pixel_format = std::string(format.format.name)};
  decoded.texture.shape = extent.shape;
  TexelDecoder decoder(format);
  for (int index = 0; index < extent.levels; ++index) {
    const Extent size = extent.level(index);
    Texture::Level& level = decoded.texture.levels.emplace_back();
    reader.skip(sizeof(uint32_t));  // The level's size, which the header already implies.
    for (int image = 0; image < size.images; ++image) {
      level.push_back(decoder.read(reader, size.width, size.height, row_alignment));
    }
  }
  apply_ktx_metadata({metadata, "the KTX key and value data"}, decoded.texture);
  return decoded;
}

void write_ktx1(const Texture& texture, TexelEncoder& encoder, ByteSink& sink) {
  const PixelFormat& format = encoder.format().format;
  const Bytes metadata = encode_ktx_metadata(texture, encoder.layout(), KtxVersion::one);
  sink.text(ktx1_magic);
  sink.u32(byte_order_mark);
  sink.number(describe(encoder.format(), texture));
  sink.number(Extent::of(texture).declared());
  sink.u32(static_cast<uint32_t>(metadata.size()));
  sink.write(metadata);
  for (const Texture::Level& level : texture.levels) {
    const uint64_t image_bytes =
        round_up<uint64_t>(format.row_bytes(level[0].width()), row_alignment) *
        divide_up(level[0].height(), format.block_side);
    const uint64_t declared = image_bytes * (texture.shape == Shape::cube ? 1 : level.size());
    if (declared > UINT32_MAX) fail(ErrorKind::limit, "a KTX level holds under 4 GiB; write KTX2");
    sink.u32(static_cast<uint32_t>(declared));
    for (const Image& image : level) encoder.write(image, sink, row_alignment);
  }
}

}  // namespace kiln
