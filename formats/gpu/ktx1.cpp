#include "kiln/formats/gpu/ktx1.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "kiln/formats/gpu/bit_fields.hpp"
#include "kiln/formats/gpu/extent.hpp"
#include "kiln/formats/gpu/gl_formats.hpp"
#include "kiln/formats/gpu/ktx_metadata.hpp"
#include "kiln/formats/gpu/texel_decoder.hpp"
#include "kiln/formats/gpu/texel_encoder.hpp"

namespace kiln {
namespace {

constexpr uint32_t byte_order_mark = 0x04030201;
constexpr int row_alignment = 4;

/// Filament knows `r11g11b10f` only with the internal format in the type's place, as its cmgen
/// writes it. The key "sh" is Filament's own, and marks a file as meant for it.
GlDescription describe(const TaggedFormat& tagged, const Texture& texture) {
  GlDescription gl = describe_for_gl(tagged);
  if (tagged.format.coding == Coding::r11g11b10f && texture.metadata.contains("sh")) {
    gl.type = gl.internal_format;
  }
  return gl;
}

/// A record of 32-bit words, each in the file's byte order.
template <class Record>
Record read_words(ByteReader& reader) {
  std::array<uint32_t, sizeof(Record) / 4> words{};
  for (uint32_t& word : words) word = reader.u32();
  return std::bit_cast<Record>(words);
}

Bytes with_words_reversed(ByteView bytes, size_t word_bytes) {
  Bytes reversed(bytes.begin(), bytes.end());
  for (size_t at = 0; at + word_bytes <= reversed.size(); at += word_bytes) {
    std::ranges::reverse(std::span(reversed).subspan(at, word_bytes));
  }
  return reversed;
}

/// The size that a writer gives for a level whose rows are aligned so.
uint64_t stated_size(const Extent& level, const PixelFormat& format, uint64_t alignment) {
  return round_up(format.row_bytes(level.width), alignment) *
         divide_up(level.height, format.block_height()) *
         (level.shape == Shape::cube ? 1 : level.images);
}

/// Some writers do not pad their rows, which shows in the size that they give for a level. That
/// may count padding after the whole level.
uint64_t row_alignment_of(const Extent& level, const PixelFormat& format, uint32_t stated) {
  if (stated == stated_size(level, format, row_alignment)) return row_alignment;
  const uint64_t tight = stated_size(level, format, 1);
  const bool counts_padding =
      level.images == 1 && stated == round_up<uint64_t>(tight, row_alignment);
  return stated == tight || counts_padding ? 1 : row_alignment;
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
  const std::endian order =
      reader.u32() == byte_order_mark ? std::endian::little : std::endian::big;
  reader.set_order(order);
  const auto gl = read_words<GlDescription>(reader);
  TaggedFormat format = format_from_gl(gl);
  const Extent extent = Extent::checked(read_words<Extent::Declared>(reader), format.format);
  const bool swaps = order == std::endian::big && (gl.type_bytes == 2 || gl.type_bytes == 4);
  const ByteView metadata = reader.take(reader.u32());
  settle_astc_range(reader, extent, format);

  DecodedTexture decoded{.container = "ktx", .pixel_format = std::string(format.format.name)};
  decoded.texture.shape = extent.shape;
  warn_of_integers(format.format, decoded.warnings);
  TexelDecoder decoder(format);
  size_t padding = 0;
  for (int index = 0; index < extent.levels; ++index) {
    const Extent size = extent.level(index);
    // Of the writers that do not pad their rows, some do not pad their levels either.
    if (reader.at<uint32_t>(reader.position()) != stated_size(size, format.format, 1)) {
      reader.skip(padding);
    }
    const uint64_t alignment = row_alignment_of(size, format.format, reader.u32());
    const ByteView stored =
        reader.take(round_up(format.format.row_bytes(size.width), alignment) *
                    divide_up(size.height, format.format.block_height()) * size.images);
    padding = round_up<size_t>(stored.size(), row_alignment) - stored.size();
    const Bytes swapped = swaps ? with_words_reversed(stored, gl.type_bytes) : Bytes();
    ByteReader texels(swaps ? swapped : stored, "a KTX level");
    Texture::Level& level = decoded.texture.levels.emplace_back();
    for (int image = 0; image < size.images; ++image) {
      level.push_back(decoder.read(texels, size.width, size.height, alignment));
    }
  }
  apply_ktx_metadata({metadata, "the KTX key and value data", order}, decoded.texture);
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
