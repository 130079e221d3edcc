#include "kiln/formats/gpu/dds.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "kiln/core/convert.hpp"
#include "kiln/core/measure.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/gpu/extent.hpp"
#include "kiln/formats/gpu/premultiplied.hpp"
#include "kiln/formats/gpu/texel_decoder.hpp"
#include "kiln/formats/gpu/texel_encoder.hpp"

namespace kiln {
namespace {

constexpr uint32_t four_cc(std::string_view code) {
  return code[0] | code[1] << 8 | code[2] << 16 | code[3] << 24;
}

// DDS_HEADER and DDS_HEADER_DXT10, with their flags.
struct Header {
  uint32_t magic = four_cc("DDS ");
  uint32_t size = 124;
  uint32_t flags = 0x1007;  // Caps, height, width and pixel format are given.
  uint32_t height = 0;
  uint32_t width = 0;
  uint32_t pitch_or_size = 0;
  uint32_t depth = 0;
  uint32_t levels = 0;
  std::array<uint32_t, 11> reserved{};
  uint32_t format_size = 32;
  uint32_t format_flags = 0;
  uint32_t four_cc_code = 0;
  uint32_t texel_bits = 0;
  std::array<uint32_t, 4> masks{};
  uint32_t caps = 0x1000;  // A texture.
  uint32_t caps2 = 0;
  std::array<uint32_t, 3> unused{};
};
constexpr uint32_t has_pitch = 0x8, has_levels = 0x20000, has_size = 0x80000, has_depth = 0x800000;
constexpr uint32_t with_alpha = 0x1, only_alpha = 0x2, by_four_cc = 0x4, by_rgb_masks = 0x40;
constexpr uint32_t luminance = 0x20000;
constexpr uint32_t caps_complex = 0x8, caps_mips = 0x400000;
constexpr uint32_t caps2_cube = 0x200, caps2_whole_cube = 0xFE00, caps2_volume = 0x200000;

enum class AlphaMode : uint32_t { unknown, straight, premultiplied, opaque, custom };

struct Dx10Header {
  uint32_t dxgi = 0;
  uint32_t dimension = 0;
  uint32_t flags = 0;
  uint32_t layers = 0;
  AlphaMode alpha_mode = AlphaMode::unknown;
};
constexpr uint32_t dimension_2d = 3, dimension_3d = 4, dx10_cube = 0x4;

struct LegacyCode {
  uint32_t code;
  std::string_view format;
};

/// The first code of a format is the one written. Numbers are Direct3D 9's D3DFORMAT.
constexpr auto legacy_codes = std::to_array<LegacyCode>({
    {four_cc("DXT1"), "bc1a"},
    {four_cc("DXT1"), "bc1"},
    {four_cc("DXT3"), "bc2"},
    {four_cc("DXT2"), "bc2"},
    {four_cc("DXT5"), "bc3"},
    {four_cc("DXT4"), "bc3"},
    {four_cc("ATI1"), "bc4"},
    {four_cc("BC4U"), "bc4"},
    {four_cc("BC4S"), "bc4s"},
    {four_cc("ATI2"), "bc5"},
    {four_cc("BC5U"), "bc5"},
    {four_cc("BC5S"), "bc5s"},
    {36, "rgba16"},
    {111, "r16f"},
    {112, "rg16f"},
    {113, "rgba16f"},
    {114, "r32f"},
    {115, "rg32f"},
    {116, "rgba32f"},
});

/// Fills in the pixel format of a legacy header. False if it cannot describe the format.
bool describe_legacy(const PixelFormat& format, Header& header) {
  for (const auto& [code, name] : legacy_codes) {
    if (name != format.name) continue;
    header.format_flags = by_four_cc;
    header.four_cc_code = code;
    return true;
  }
  header.texel_bits = 8 * format.block_bytes;
  header.format_flags = format.channel_count() == 1 ? luminance : by_rgb_masks | with_alpha;
  header.masks = format.masks;
  return format.masks[0] != 0;
}

PixelFormat masked_format(const Header& header) {
  const uint32_t flags = header.format_flags;
  if ((flags & (by_rgb_masks | luminance | only_alpha)) == 0 || header.texel_bits == 0 ||
      header.texel_bits % 8 != 0 || header.texel_bits > 32) {
    fail(ErrorKind::unsupported, "DDS pixel format flags {:#x} with {} bits are not supported",
         flags, header.texel_bits);
  }
  const auto [r, g, b, a] = header.masks;
  const bool alpha = (flags & with_alpha) != 0 && a != 0;
  PixelFormat format{.name = "uncompressed",
                     .coding = Coding::masked,
                     .channels = alpha ? Channels::rgba : Channels::rgb,
                     .block_bytes = static_cast<int>(header.texel_bits / 8),
                     .masks = header.masks};
  if (r == 0 && g == 0 && b == 0) {
    format.channels = Channels::gray;
    format.masks = {a};
  } else if ((flags & luminance) != 0 || (g == 0 && b == 0)) {
    format.channels = alpha ? Channels::gray_alpha : Channels::gray;
    format.masks = {r, a};
  } else if (b == 0 && !alpha) {
    format.channels = Channels::rg;
  }
  if (std::popcount(format.masks[0]) > 8) format.sample = Sample::u16;
  return format;
}

PixelFormat legacy_format(const Header& header) {
  if ((header.format_flags & by_four_cc) == 0) return masked_format(header);
  for (const auto& [code, name] : legacy_codes) {
    if (code == header.four_cc_code) return pixel_format(name);
  }
  fail(ErrorKind::unsupported, "the DDS format '{}' is not supported",
       printable(text_of(bytes_of(std::span(&header.four_cc_code, 1)))));
}

TaggedFormat dx10_format(uint32_t dxgi) {
  // A typeless format comes just before its UNORM form, and tools write it for that.
  constexpr std::array typeless{27U, 70U, 73U, 76U, 79U, 82U, 94U, 97U};
  const uint32_t code = dxgi + static_cast<uint32_t>(std::ranges::count(typeless, dxgi));
  std::optional<TaggedFormat> found = find_format(&PixelFormat::dxgi, code);
  if (!found) fail(ErrorKind::unsupported, "DXGI format {} is not supported", dxgi);
  // Direct3D's BC1 may always have holes.
  if (found->format.name == "bc1") found->format = pixel_format("bc1a");
  return *found;
}

/// Calls `visit(level, image)` in the order of the file: a volume goes level by level, and all else
/// image by image, each with its whole chain.
template <class Visit>
void in_file_order(const Extent& extent, Visit visit) {
  if (extent.shape == Shape::volume) {
    for (int level = 0; level < extent.levels; ++level) {
      for (int slice = 0; slice < extent.level(level).images; ++slice) visit(level, slice);
    }
    return;
  }
  for (int image = 0; image < extent.images; ++image) {
    for (int level = 0; level < extent.levels; ++level) visit(level, image);
  }
}

Extent extent_of(const Header& header, const Dx10Header& dx10, const PixelFormat& format) {
  const bool dx10_says_cube = (dx10.flags & dx10_cube) != 0;
  const bool cube = dx10_says_cube || (header.caps2 & caps2_cube) != 0;
  if (cube && !dx10_says_cube && (header.caps2 & caps2_whole_cube) != caps2_whole_cube) {
    fail(ErrorKind::unsupported, "the DDS cube lacks some of its six faces");
  }
  const bool volume = (header.caps2 & caps2_volume) != 0 || dx10.dimension == dimension_3d;
  // Some writers count a cube's faces as its layers.
  const uint32_t layers = cube && dx10.layers == 6 ? 1 : dx10.layers;
  return Extent::checked({header.width, header.height, volume ? header.depth : 0, layers,
                          cube ? 6U : 1U, header.levels},
                         format);
}

template <class Change>
void for_each_image(Texture& texture, Change change) {
  for (Texture::Level& level : texture.levels) std::ranges::for_each(level, change);
}

AlphaMode alpha_mode_of(const Texture& texture, const TexelEncoder& encoder) {
  if (!encoder.format().format.has_alpha()) return AlphaMode::opaque;
  if (is_premultiplied(texture)) return AlphaMode::premultiplied;
  return encoder.layout().alpha == Alpha::data ? AlphaMode::custom : AlphaMode::straight;
}

void write_header(const Extent& extent, const TaggedFormat& tagged, AlphaMode alpha_mode,
                  DdsHeader kind, ByteSink& sink) {
  const PixelFormat& format = tagged.format;
  const Extent::Declared size = extent.declared();
  Header header{
      .height = size.height, .width = size.width, .depth = size.depth, .levels = size.levels};
  header.flags |= format.is_compressed() ? has_size : has_pitch;
  header.pitch_or_size = static_cast<uint32_t>(
      format.image_bytes(extent.width, format.is_compressed() ? extent.height : 1));
  if (extent.levels > 1) {
    header.flags |= has_levels;
    header.caps |= caps_complex | caps_mips;
  }
  const bool cube = extent.shape == Shape::cube;
  const bool volume = extent.shape == Shape::volume;
  if (cube || volume) header.caps |= caps_complex;
  if (cube) header.caps2 = caps2_whole_cube;
  if (volume) header.caps2 = caps2_volume;
  if (volume) header.flags |= has_depth;

  if (kind == DdsHeader::legacy) {
    if (!describe_legacy(format, header) || extent.shape == Shape::array) {
      fail(ErrorKind::unsupported,
           "a legacy DDS header cannot describe this {} texture in {}; use --dds-header dx10, or "
           "another --format",
           name_of(extent.shape), format.name);
    }
    sink.number(header);
    return;
  }
  header.format_flags = by_four_cc;
  header.four_cc_code = four_cc("DX10");
  sink.number(header);
  sink.number(Dx10Header{format.dxgi.pick(tagged.srgb), volume ? dimension_3d : dimension_2d,
                         cube ? dx10_cube : 0, std::max(size.layers, 1U), alpha_mode});
}

}  // namespace

bool dds_can_hold(const PixelFormat& format, DdsHeader header) {
  Header unused;
  return header == DdsHeader::dx10 ? format.dxgi.linear != 0 : describe_legacy(format, unused);
}

DecodedTexture decode_dds(ByteView bytes) {
  ByteReader reader(bytes, "the DDS file");
  const auto header = reader.read<Header>();
  const uint32_t code = (header.format_flags & by_four_cc) != 0 ? header.four_cc_code : 0;
  const bool is_dx10 = code == four_cc("DX10");
  const Dx10Header dx10 = is_dx10 ? reader.read<Dx10Header>() : Dx10Header();
  const TaggedFormat format =
      is_dx10 ? dx10_format(dx10.dxgi) : TaggedFormat{legacy_format(header)};
  const Extent extent = extent_of(header, dx10, format.format);

  DecodedTexture decoded{.container = "dds", .pixel_format = std::string(format.format.name)};
  Texture& texture = decoded.texture;
  texture.shape = extent.shape;
  texture.levels.resize(extent.levels);
  // A legacy header cannot say sRGB, and its colour formats mostly hold it.
  const bool likely_color =
      format.format.channel_count() > 2 || (header.format_flags & luminance) != 0;
  TexelDecoder decoder(format, !is_dx10 && likely_color ? Content::srgb_color : Content::data);
  in_file_order(extent, [&](int level, int /*image*/) {
    const Extent size = extent.level(level);
    texture.levels[level].push_back(decoder.read(reader, size.width, size.height));
  });

  if (format.format.name == "bc1a" && std::ranges::all_of(texture.levels.front(), is_opaque)) {
    decoded.pixel_format = "bc1";
    for_each_image(texture, [](Image& i) { i = convert(i, i.layout().without_alpha()); });
  }
  if (dx10.alpha_mode == AlphaMode::custom) {
    for_each_image(texture, [](Image& image) { image.reinterpret(Alpha::data); });
  }
  if (dx10.alpha_mode == AlphaMode::premultiplied || code == four_cc("DXT2") ||
      code == four_cc("DXT4")) {
    mark_premultiplied(texture);
    decoded.note_premultiplied();
  }
  return decoded;
}

void write_dds(const Texture& texture, TexelEncoder& encoder, DdsHeader header, ByteSink& sink) {
  const Extent extent = Extent::of(texture);
  write_header(extent, encoder.format(), alpha_mode_of(texture, encoder), header, sink);
  in_file_order(extent,
                [&](int level, int image) { encoder.write(texture.levels[level][image], sink); });
}

}  // namespace kiln
