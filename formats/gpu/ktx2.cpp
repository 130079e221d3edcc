#include "kiln/formats/gpu/ktx2.hpp"

#include <algorithm>
#include <numeric>

#include "kiln/core/convert.hpp"
#include "kiln/core/measure.hpp"
#include "kiln/formats/bytes/compression.hpp"
#include "kiln/formats/gpu/bit_fields.hpp"
#include "kiln/formats/gpu/extent.hpp"
#include "kiln/formats/gpu/format_descriptor.hpp"
#include "kiln/formats/gpu/ktx_metadata.hpp"
#include "kiln/formats/gpu/premultiplied.hpp"
#include "kiln/formats/gpu/texel_decoder.hpp"
#include "kiln/formats/gpu/texel_encoder.hpp"

namespace kiln {
namespace {

enum class Supercompression : uint32_t { none, basis_lz, zstd, zlib };

/// What follows the magic.
struct Ktx2Header {
  uint32_t vk_format = 0;
  uint32_t type_bytes = 0;
  Extent::Declared size;
  Supercompression supercompression = Supercompression::none;
  uint32_t descriptor_offset = 0;
  uint32_t descriptor_bytes = 0;
  uint32_t metadata_offset = 0;
  uint32_t metadata_bytes = 0;
  std::array<uint32_t, 4> global_data{};
};

struct LevelEntry {
  uint64_t offset = 0;
  uint64_t stored_bytes = 0;
  uint64_t unpacked_bytes = 0;
};

uint64_t level_bytes(const Extent& level, const PixelFormat& format) {
  return format.image_bytes(level.width, level.height) * level.images;
}

TaggedFormat format_of(const Ktx2Header& header, ByteView descriptor_bytes) {
  const DescriptorFacts descriptor = read_format_descriptor(descriptor_bytes);
  const bool is_uastc = header.vk_format == 0 && descriptor.model == ColorModel::uastc;
  if ((header.vk_format == 0 && !is_uastc) ||
      header.supercompression == Supercompression::basis_lz) {
    fail(ErrorKind::unsupported,
         "of the Basis Universal formats only UASTC is supported, not ETC1S or the HDR ones; "
         "transcode it first");
  }
  if (header.supercompression > Supercompression::zlib) {
    fail(ErrorKind::unsupported, "KTX2 supercompression scheme {} is not supported",
         static_cast<uint32_t>(header.supercompression));
  }
  if (is_uastc) return {pixel_format("uastc"), descriptor.srgb};
  if (const auto format = find_format(&PixelFormat::vulkan, header.vk_format)) return *format;
  // The sRGB forms of R8 and RG8, which Kiln never writes because few GPUs sample them.
  if (header.vk_format == 15) return {pixel_format("r8"), true};
  if (header.vk_format == 22) return {pixel_format("rg8"), true};
  if (const auto format = described_format(descriptor_bytes)) return {*format, descriptor.srgb};
  fail(ErrorKind::unsupported, "Vulkan format {} is not supported", header.vk_format);
}

/// A transcoder goes by them: without alpha it can pick a format of half the size.
Channels channels_in_use(const Texture& texture) {
  Layout layout = texture.base().layout();
  if (layout.is_color() || layout.has_opacity()) {
    layout.channels = layout.has_alpha() ? Channels::rgba : Channels::rgb;
  }
  const bool opaque = std::ranges::all_of(texture.levels.front(), is_opaque);
  return (opaque ? layout.without_alpha() : layout).channels;
}

}  // namespace

DecodedTexture decode_ktx2(ByteView bytes) {
  ByteReader file(bytes, "the KTX2 file");
  file.skip(ktx2_magic.size());
  const auto header = file.read<Ktx2Header>();
  const ByteView descriptor_bytes = file.view(header.descriptor_offset, header.descriptor_bytes);
  const DescriptorFacts descriptor = read_format_descriptor(descriptor_bytes);
  const TaggedFormat format = format_of(header, descriptor_bytes);
  const Extent extent = Extent::checked(header.size, format.format);

  DecodedTexture decoded{.container = "ktx2", .pixel_format = std::string(format.format.name)};
  decoded.texture.shape = extent.shape;
  warn_of_integers(format.format, decoded.warnings);
  TexelDecoder decoder(format);
  for (int index = 0; index < extent.levels; ++index) {
    const Extent size = extent.level(index);
    const auto entry = file.read<LevelEntry>();
    const ByteView stored = file.view(entry.offset, entry.stored_bytes);
    const bool packed = header.supercompression != Supercompression::none;
    const auto unpack =
        header.supercompression == Supercompression::zstd ? unpack_zstd : unpack_zlib;
    const Bytes unpacked = packed ? unpack(stored, level_bytes(size, format.format)) : Bytes();
    ByteReader texels(packed ? unpacked : stored, "a KTX2 level");
    Texture::Level& level = decoded.texture.levels.emplace_back();
    for (int image = 0; image < size.images; ++image) {
      Image& read = level.emplace_back(decoder.read(texels, size.width, size.height));
      if (format.format.is_universal()) read = convert(read, read.layout().with(descriptor.uses));
    }
  }
  apply_ktx_metadata(
      {file.view(header.metadata_offset, header.metadata_bytes), "the KTX2 key and value data"},
      decoded.texture);
  if (descriptor.premultiplied) mark_premultiplied(decoded.texture);
  if (is_premultiplied(decoded.texture)) decoded.note_premultiplied();
  return decoded;
}

void write_ktx2(const Texture& texture, TexelEncoder& encoder, bool zstd, ByteSink& sink) {
  const auto& [format, srgb] = encoder.format();
  const Extent extent = Extent::of(texture);
  const std::vector<uint32_t> descriptor = format_descriptor(
      encoder.format(), channels_in_use(texture), format.has_alpha() && is_premultiplied(texture));
  const Bytes metadata = encode_ktx_metadata(texture, encoder.layout(), KtxVersion::two);
  std::vector<LevelEntry> index(extent.levels);
  const auto write_level = [&](int level, ByteSink& to) {
    for (const Image& image : texture.levels[level]) encoder.write(image, to);
  };

  Ktx2Header header{format.vulkan.pick(srgb), format.word_bytes(), extent.declared(),
                    zstd ? Supercompression::zstd : Supercompression::none};
  header.descriptor_offset =
      static_cast<uint32_t>(ktx2_magic.size() + sizeof header + bytes_of(index).size());
  header.descriptor_bytes = descriptor.front();
  header.metadata_offset = header.descriptor_offset + header.descriptor_bytes;
  header.metadata_bytes = static_cast<uint32_t>(metadata.size());

  // The index lists the largest level first, but the data starts with the smallest.
  const uint64_t alignment = zstd ? 1 : std::lcm(format.block_bytes, 4);
  std::vector<Bytes> packed(extent.levels);
  uint64_t end = header.metadata_offset + header.metadata_bytes;
  for (int level = extent.levels - 1; level >= 0; --level) {
    const uint64_t size = level_bytes(extent.level(level), format);
    if (zstd) packed[level] = pack_zstd(size, [&](ByteSink& to) { write_level(level, to); });
    index[level] = {round_up(end, alignment), zstd ? packed[level].size() : size, size};
    end = index[level].offset + index[level].stored_bytes;
  }

  sink.text(ktx2_magic);
  sink.number(header);
  sink.write(bytes_of(index));
  sink.write(bytes_of(descriptor));
  sink.write(metadata);
  for (int level = extent.levels - 1; level >= 0; --level) {
    sink.align(alignment);
    zstd ? sink.write(packed[level]) : write_level(level, sink);
  }
}

}  // namespace kiln
