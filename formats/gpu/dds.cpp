#include "kiln/formats/gpu/dds.hpp"

#include <algorithm>
#include <array>

#include "kiln/core/convert.hpp"
#include "kiln/core/measure.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/gpu/bit_fields.hpp"
#include "kiln/formats/gpu/dds_formats.hpp"
#include "kiln/formats/gpu/extent.hpp"
#include "kiln/formats/gpu/premultiplied.hpp"
#include "kiln/formats/gpu/texel_decoder.hpp"
#include "kiln/formats/gpu/texel_encoder.hpp"

namespace kiln {
namespace {

// DDS_HEADER and DDS_HEADER_DXT10, with their flags.
struct FileHeader {
  uint32_t magic = four_cc("DDS ");
  uint32_t size = 124;
  uint32_t flags = 0x1007;  // Caps, height, width and pixel format are given.
  uint32_t height = 0;
  uint32_t width = 0;
  uint32_t pitch_or_size = 0;
  uint32_t depth = 0;
  uint32_t levels = 0;
  std::array<uint32_t, 11> reserved{};
  DdsPixelFormat format;
  uint32_t caps = 0x1000;  // A texture.
  uint32_t caps2 = 0;
  std::array<uint32_t, 3> unused{};
};
constexpr uint32_t has_pitch = 0x8, has_levels = 0x20000, has_size = 0x80000, has_depth = 0x800000;
constexpr uint32_t caps_complex = 0x8, caps_mips = 0x400000;
constexpr uint32_t caps2_cube = 0x200, caps2_whole_cube = 0xFE00, caps2_volume = 0x200000;

constexpr size_t palette_bytes = 1024;

enum class AlphaMode : uint32_t { unknown, straight, premultiplied, opaque, custom };

struct Dx10Header {
  uint32_t dxgi = 0;
  uint32_t dimension = 0;
  uint32_t flags = 0;
  uint32_t layers = 0;
  uint32_t more_flags = 0;

  AlphaMode alpha_mode() const { return AlphaMode{more_flags & 7}; }
};
constexpr uint32_t dimension_2d = 3, dimension_3d = 4, dx10_cube = 0x4;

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

Extent extent_of(const FileHeader& header, const Dx10Header& dx10, const PixelFormat& format,
                 size_t stored_bytes) {
  const bool dx10_says_cube = (dx10.flags & dx10_cube) != 0;
  const bool cube = dx10_says_cube || (header.caps2 & caps2_cube) != 0;
  if (cube && !dx10_says_cube && (header.caps2 & caps2_whole_cube) != caps2_whole_cube) {
    fail(ErrorKind::unsupported, "the DDS cube lacks some of its six faces");
  }
  const bool volume = (header.caps2 & caps2_volume) != 0 || dx10.dimension == dimension_3d ||
                      (!cube && dx10.layers <= 1 && (header.flags & has_depth) != 0);
  check_image_size(header.width, std::max(header.height, 1U));
  // Some writers count a cube's faces as its layers.
  const bool counts_faces = cube && dx10.layers == 6 &&
                            stored_bytes / 36 < format.image_bytes(static_cast<int>(header.width),
                                                                   static_cast<int>(header.height));
  const uint32_t layers = counts_faces ? 1 : dx10.layers;
  return Extent::checked({header.width, header.height, volume ? header.depth : 0, layers,
                          cube ? 6U : 1U, header.levels},
                         format);
}

/// How a file's images lie after its header. Writers disagree on the pitch and on the count of
/// levels, and state both wrongly, so the file's size decides.
class Storage {
 public:
  Storage(const FileHeader& header, const Extent& extent, const PixelFormat& format, size_t bytes)
      : extent_(extent), format_(format), bytes_(bytes) {
    if (format.block_height() == 1) settle_padding(header);
    // A cube or an array with fewer levels than it states has its images closer together.
    if (const int filling = levels_that_fill(); filling > 0) extent_.levels = filling;
  }

  const Extent& extent() const { return extent_; }
  uint64_t row_alignment(int level) const { return level == 0 ? first_alignment_ : alignment_; }

  uint64_t image_bytes(int level) const {
    const Extent size = extent_.level(level);
    return round_up(format_.row_bytes(size.width), row_alignment(level)) *
           divide_up(size.height, format_.block_height());
  }

  /// How many levels the file has every image of.
  int whole_levels() const {
    int whole = extent_.levels;
    uint64_t end = 0;
    in_file_order(extent_, [&](int level, int /*image*/) {
      end += image_bytes(level);
      if (end > bytes_) whole = std::min(whole, level);
    });
    return whole;
  }

 private:
  /// The length of the chain that ends just where the file does, or 0.
  int levels_that_fill() const {
    uint64_t end = 0;
    for (int level = 0; level < extent_.levels; ++level) {
      end += image_bytes(level) * extent_.level(level).images;
      if (end == bytes_) return level + 1;
    }
    return 0;
  }

  void settle_padding(const FileHeader& header) {
    const auto fills_with = [&](uint64_t first, uint64_t others) {
      first_alignment_ = first;
      alignment_ = others;
      return levels_that_fill() > 0;
    };
    const uint64_t row = format_.row_bytes(extent_.width);
    const uint64_t pitch = (header.flags & has_size) == 0 ? header.pitch_or_size : 0;
    if (fills_with(1, 1) || fills_with(4, 4)) return;
    for (uint64_t alignment = 2; alignment <= 512; alignment *= 2) {
      if (round_up(row, alignment) == pitch && fills_with(alignment, alignment)) return;
    }
    if (pitch > row) {
      const uint64_t others = pitch == round_up<uint64_t>(row, 4) ? 4 : 1;
      if (fills_with(pitch, others) || whole_levels() == extent_.levels) return;
      if (others == 4 && whole_levels() > 0) return;
    }
    fills_with(1, 1);
  }

  Extent extent_;
  PixelFormat format_;
  size_t bytes_;
  uint64_t first_alignment_ = 1;
  uint64_t alignment_ = 1;
};

/// Throws unless level 0 is whole.
std::vector<Texture::Level> read_levels(ByteReader& reader, const Storage& storage,
                                        TexelDecoder decoder) {
  std::vector<Texture::Level> levels(std::max(storage.whole_levels(), 1));
  in_file_order(storage.extent(), [&](int level, int /*image*/) {
    const Extent size = storage.extent().level(level);
    if (level < std::ssize(levels)) {
      levels[level].push_back(
          decoder.read(reader, size.width, size.height, storage.row_alignment(level)));
    } else {
      reader.skip(std::min<uint64_t>(storage.image_bytes(level), reader.remaining()));
    }
  });
  return levels;
}

/// `indices` is gray, and may have an alpha that stands for the palette's.
Image look_up(const Image& indices, ByteView palette) {
  bool palette_has_alpha = false;  // Old palettes leave their fourth byte zero.
  for (size_t at = 3; at < palette.size(); at += 4) palette_has_alpha |= palette[at] != 0;
  const bool own_alpha = indices.layout().has_alpha();
  const Layout layout{own_alpha || palette_has_alpha ? Channels::rgba : Channels::rgb};
  Image image(indices.width(), indices.height(), layout);
  const size_t channels = layout.channel_count();
  uint8_t* out = image.row(0);
  for (size_t at = 0; at < indices.bytes().size(); at += own_alpha ? 2 : 1, out += channels) {
    std::copy_n(&palette[size_t{4} * indices.bytes()[at]], channels, out);
    if (own_alpha) out[3] = indices.bytes()[at + 1];
  }
  return image;
}

/// `holds` names the colour that each of the four stored channels has, or x.
Image unswizzle(const Image& stored, std::string_view holds) {
  const bool has_blue = holds.find('B') != std::string_view::npos;
  const Layout layout = stored.layout().with(has_blue ? Channels::rgb : Channels::rg);
  Image image(stored.width(), stored.height(), layout);
  const size_t channels = layout.channel_count();
  for (size_t channel = 0; channel < channels; ++channel) {
    const size_t source = holds.find("RGB"[channel]);
    for (size_t i = 0; i < image.texel_count(); ++i) {
      image.bytes()[i * channels + channel] = stored.bytes()[4 * i + source];
    }
  }
  return image;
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
  FileHeader header{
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
    if (!describe_legacy(format, header.format) || extent.shape == Shape::array) {
      fail(ErrorKind::unsupported,
           "a legacy DDS header cannot describe this {} texture in {}; use --dds-header dx10, or "
           "another --format",
           name_of(extent.shape), format.name);
    }
    sink.number(header);
    return;
  }
  header.format = dx10_follows;
  sink.number(header);
  sink.number(Dx10Header{format.dxgi.pick(tagged.srgb), volume ? dimension_3d : dimension_2d,
                         cube ? dx10_cube : 0, std::max(size.layers, 1U),
                         static_cast<uint32_t>(alpha_mode)});
}

}  // namespace

bool dds_can_hold(const PixelFormat& format, DdsHeader header) {
  DdsPixelFormat unused;
  return header == DdsHeader::dx10 ? format.dxgi.linear != 0 : describe_legacy(format, unused);
}

DecodedTexture decode_dds(ByteView bytes) {
  ByteReader reader(bytes, "the DDS file");
  const auto header = reader.read<FileHeader>();
  const bool is_dx10 = header.format.code() == dx10_follows.four_cc_code;
  const Dx10Header dx10 = is_dx10 ? reader.read<Dx10Header>() : Dx10Header();
  const bool by_nvtt = header.reserved[9] == four_cc("NVTT");
  const DdsFormat format = is_dx10 ? dxgi_format(dx10.dxgi) : legacy_format(header.format, by_nvtt);
  const PixelFormat& pixels = format.tagged.format;
  const ByteView palette = reader.take(format.is_indexed ? palette_bytes : 0);
  const Extent extent = extent_of(header, dx10, pixels, reader.remaining());
  const Storage storage(header, extent, pixels, reader.remaining());

  DecodedTexture decoded{.container = "dds", .pixel_format = std::string(pixels.name)};
  Texture& texture = decoded.texture;
  texture.shape = extent.shape;
  texture.levels = read_levels(reader, storage, TexelDecoder(format.tagged, format.content));
  if (std::ssize(texture.levels) < extent.levels) {
    decoded.warnings.push_back(
        fmt::format("it ends after {} of its {} levels", texture.levels.size(), extent.levels));
  }
  if (!format.guess.empty()) decoded.warnings.emplace_back(format.guess);
  warn_of_integers(pixels, decoded.warnings);

  if (format.is_indexed) for_each_image(texture, [&](Image& i) { i = look_up(i, palette); });
  if (!format.holds.empty()) {
    for_each_image(texture, [&](Image& i) { i = unswizzle(i, format.holds); });
  }
  const bool says_opaque = dx10.alpha_mode() == AlphaMode::opaque;
  const bool is_plain_bc1 = pixels.name == "bc1a" &&
                            (says_opaque || std::ranges::all_of(texture.levels.front(), is_opaque));
  if (is_plain_bc1) decoded.pixel_format = "bc1";
  if (is_plain_bc1 || (says_opaque && pixels.has_alpha())) {
    for_each_image(texture, [](Image& i) { i = convert(i, i.layout().without_alpha()); });
  }
  if (dx10.alpha_mode() == AlphaMode::custom) {
    for_each_image(texture, [](Image& image) { image.reinterpret(Alpha::data); });
  }
  if (dx10.alpha_mode() == AlphaMode::premultiplied || format.is_premultiplied) {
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
