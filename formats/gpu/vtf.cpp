#include "kiln/formats/gpu/vtf.hpp"

#include <algorithm>

#include "kiln/core/convert.hpp"
#include "kiln/formats/bsp/lumps.hpp"
#include "kiln/formats/bytes/compression.hpp"
#include "kiln/formats/gpu/extent.hpp"
#include "kiln/formats/gpu/texel_decoder.hpp"

namespace kiln {
namespace {

using namespace std::string_view_literals;

constexpr uint32_t flag_no_mips = 0x100;
constexpr uint32_t flag_cube = 0x4000;
constexpr uint32_t flags_alpha = 0x1000 | 0x2000;
constexpr uint32_t flags_not_color = 0x80 | 0x8000000;  // Normals, and self-shadowed bump maps.

constexpr std::string_view image_tag = "\x30\0\0\0"sv;
constexpr std::string_view packing_tag = "AXC\0"sv;

/// What a format's values need once they are unpacked.
enum class Finish { none, blue_is_hole, two_signed, four_signed, fixed_point_light };

struct Format {
  PixelFormat pixels;
  Finish finish = Finish::none;
};

PixelFormat with_masks(std::string_view name, int bytes, std::array<uint32_t, 4> masks) {
  return {.name = name,
          .coding = Coding::masked,
          .channels = masks[3] != 0 ? Channels::rgba : Channels::rgb,
          .block_bytes = bytes,
          .masks = masks};
}

Format format_of(int number, int minor_version, bool has_alpha) {
  const auto known = [](std::string_view name) { return pixel_format(name); };
  // Alien Swarm, which brought 7.5, moved the ATI formats up by three.
  if (minor_version < 5 && (number == 37 || number == 38)) number -= 3;
  switch (number) {
    case 0: return {known("rgba8")};
    case 1: return {with_masks("abgr8", 4, {0xFF000000, 0xFF0000, 0xFF00, 0xFF})};
    case 2: return {known("rgb8")};
    case 3: return {known("bgr8")};
    case 4: return {with_masks("r5g6b5", 2, {0x1F, 0x7E0, 0xF800})};
    case 5: return {{.name = "l8", .channels = Channels::gray, .block_bytes = 1}};
    case 6: return {{.name = "la8", .channels = Channels::gray_alpha, .block_bytes = 2}};
    case 8: return {known("a8")};
    case 9: return {known("rgb8"), Finish::blue_is_hole};
    case 10: return {known("bgr8"), Finish::blue_is_hole};
    case 11: return {with_masks("argb8", 4, {0xFF00, 0xFF0000, 0xFF000000, 0xFF})};
    case 12: return {known("bgra8")};
    case 13: return {known(has_alpha ? "bc1a" : "bc1")};
    case 14: return {known("bc2")};
    case 15: return {known("bc3")};
    case 16: return {known("bgrx8")};
    case 17: return {known("b5g6r5")};
    case 18: return {with_masks("bgr5x1", 2, {0x7C00, 0x3E0, 0x1F})};
    case 19: return {known("bgra4")};
    case 20: return {known("bc1a")};
    case 21: return {known("bgr5a1")};
    case 22: return {known("rg8"), Finish::two_signed};
    case 23: return {known("rgba8"), Finish::four_signed};
    case 24: return {known("rgba16f")};
    case 25: return {known("rgba16"), Finish::fixed_point_light};
    case 26: return {known("rgba8"), Finish::two_signed};
    case 27: return {known("r32f")};
    case 28: return {known("rgb32f")};
    case 29: return {known("rgba32f")};
    case 30: return {known("rg16f")};
    case 31: return {known("rg32f")};
    case 32: return {with_masks("rgbx8", 4, {0xFF, 0xFF00, 0xFF0000})};
    case 34:
    case 73: return {known("bc5")};
    case 35:
    case 74: return {known("bc4")};
    case 36: return {known("rgb10a2")};
    case 38: return {known("r16f")};
    case 69: return {known("r8")};
    case 70: return {known("bc7")};
    case 71: return {known("bc6hs")};
    case 72: return {known("bc6h")};
    default: fail(ErrorKind::unsupported, "VTF pixel format {} is not supported", number);
  }
}

struct VtfHeader {
  bool is_xbox = false;
  uint32_t flags = 0;
  Format format;
  Extent::Declared size;
  int frames = 1;
  /// Before 7.5 a cube's faces may be followed by a sphere map.
  bool may_have_sphere = false;
  std::optional<uint64_t> image_offset;
  std::optional<uint64_t> packing_offset;
};

void read_resources(ByteReader file, size_t start, uint32_t count, VtfHeader& header) {
  file.seek(start);
  for (uint32_t i = 0; i < count; ++i) {
    const std::string_view tag = text_of(file.take(4));
    const uint32_t offset = file.u32();
    if (tag == image_tag) header.image_offset = offset;
    if (tag == packing_tag) header.packing_offset = offset;
  }
}

VtfHeader read_pc_header(const ByteReader& file) {
  const auto major = file.at<uint32_t>(4);
  const auto minor = file.at<uint32_t>(8);
  if (major != 7 || minor > 6) {
    fail(ErrorKind::unsupported, "version {}.{} of VTF is unknown; Kiln reads 7.0 to 7.6", major,
         minor);
  }
  const auto flags = file.at<uint32_t>(20);
  VtfHeader header{.flags = flags,
                   .format = format_of(file.at<int32_t>(52), static_cast<int>(minor),
                                       (flags & flags_alpha) != 0),
                   .size = {.width = file.at<uint16_t>(16),
                            .height = file.at<uint16_t>(18),
                            .depth = minor >= 2 ? file.at<uint16_t>(63) : 1U,
                            .levels = file.at<uint8_t>(56)},
                   .frames = file.at<uint16_t>(24),
                   .may_have_sphere = minor < 5 && file.at<uint16_t>(26) != UINT16_MAX};
  if (minor >= 3) {
    read_resources(file, 80, file.at<uint32_t>(68), header);
  } else {
    const bool has_thumbnail = file.at<int32_t>(57) != -1;
    header.image_offset =
        file.at<uint32_t>(12) + pixel_format("bc1").image_bytes(
                                    has_thumbnail ? file.at<uint8_t>(61) : 0, file.at<uint8_t>(62));
  }
  return header;
}

VtfHeader read_xbox_header(ByteReader file) {
  file.set_order(std::endian::big);
  if (file.at<uint32_t>(4) != 0x360) {
    fail(ErrorKind::unsupported, "of the consoles' VTF files, Kiln reads only the Xbox 360's");
  }
  const auto flags = file.at<uint32_t>(16);
  VtfHeader header{.is_xbox = true,
                   .flags = flags,
                   .format = format_of(file.at<int32_t>(48), 4, (flags & flags_alpha) != 0),
                   .size = {.width = file.at<uint16_t>(20),
                            .height = file.at<uint16_t>(22),
                            .depth = file.at<uint16_t>(24),
                            .levels = (flags & flag_no_mips) != 0 ? 1 : UINT32_MAX},
                   .frames = file.at<uint16_t>(26)};
  read_resources(file, 60, file.at<uint8_t>(31), header);
  return header;
}

/// The Xbox's images as a PC stores them.
Bytes from_xbox(ByteView stored, const Format& format) {
  Bytes bytes =
      has_magic(stored, "LZMA") ? bsp::unpack_lump(stored) : Bytes(stored.begin(), stored.end());
  size_t word = format.pixels.is_compressed() ? 2 : format.pixels.word_bytes();
  if (format.pixels.coding == Coding::bgra || format.finish == Finish::two_signed ||
      format.finish == Finish::four_signed) {
    word = format.pixels.block_bytes;
  }
  for (size_t at = 0; word % 2 == 0 && at + word <= bytes.size(); at += word) {
    std::ranges::reverse(std::span(bytes).subspan(at, word));
  }
  return bytes;
}

/// Hands out the stored faces in turn. Strata's 7.6 may pack each by itself, slices together.
class Faces {
 public:
  Faces(ByteView images, const ByteReader& file, const VtfHeader& header)
      : images_(images, "the VTF's image data"), sizes_(file) {
    if (!header.packing_offset) return;
    sizes_.seek(*header.packing_offset + 4);
    is_packed_ = sizes_.i16() != 0;
    is_zstd_ = sizes_.i16() == 93;
  }

  void skip(uint64_t size) { take(size); }

  /// The view lasts until the next call.
  ByteView read(uint64_t size) {
    const ByteView stored = take(size);
    if (!is_packed_) return stored;
    unpacked_ = is_zstd_ ? unpack_zstd(stored, size) : unpack_zlib(stored, size);
    return unpacked_;
  }

 private:
  ByteView take(uint64_t size) { return images_.take(is_packed_ ? sizes_.u32() : size); }

  ByteReader images_;
  ByteReader sizes_;
  bool is_packed_ = false;
  bool is_zstd_ = false;
  Bytes unpacked_;
};

Image finish(Image image, Finish how) {
  const Layout layout = image.layout();
  if (how == Finish::blue_is_hole) {
    image = convert(image, layout.with(Channels::rgba));
    for (size_t i = 0; i < image.texel_count(); ++i) {
      uint8_t* texel = image.row(0) + 4 * i;
      if (texel[0] == 0 && texel[1] == 0 && texel[2] == 255) texel[2] = texel[3] = 0;
    }
  } else if (how == Finish::two_signed || how == Finish::four_signed) {
    const size_t signed_channels = how == Finish::two_signed ? 2 : 4;
    for (size_t i = 0; i < image.bytes().size(); ++i) {
      if (i % layout.texel_bytes() < signed_channels) image.bytes()[i] ^= 0x80;
    }
  } else if (how == Finish::fixed_point_light) {
    constexpr float full_scale = 65535.0F / 4096;  // Twelve bits lie behind the point.
    image.reinterpret(Content::linear_color);
    image = convert(image, image.layout().with(Sample::f32));
    for (size_t i = 0; i < 4 * image.texel_count(); ++i) {
      if (i % 4 != 3) image.row<float>(0)[i] *= full_scale;
    }
  }
  return image;
}

Content content_of(const VtfHeader& header) {
  const auto& [pixels, how] = header.format;
  const bool may_be_color = pixels.channel_count() > 2 || pixels.name.starts_with('l');
  const bool is_signed = how == Finish::two_signed || how == Finish::four_signed;
  return may_be_color && !is_signed && (header.flags & flags_not_color) == 0 ? Content::srgb_color
                                                                             : Content::data;
}

/// Of one face of one frame.
uint64_t face_bytes(const Extent& level, const PixelFormat& format) {
  return format.image_bytes(level.width, level.height) *
         (level.shape == Shape::volume ? level.images : 1);
}

/// The flags and the version do not settle it for every writer, but the size does.
int stored_faces(const VtfHeader& header, const Extent& extent, uint64_t image_bytes) {
  if (extent.shape != Shape::cube) return 1;
  uint64_t chain = 0;
  for (int i = 0; i < extent.levels; ++i)
    chain += face_bytes(extent.level(i), header.format.pixels);
  return header.may_have_sphere && image_bytes >= 7 * chain * header.frames ? 7 : 6;
}

}  // namespace

DecodedTexture decode_vtf(ByteView bytes) {
  ByteReader file(bytes, "the VTF file");
  VtfHeader header = has_magic(bytes, "VTF\0"sv) ? read_pc_header(file) : read_xbox_header(file);
  if (!header.image_offset) fail(ErrorKind::invalid, "the VTF file holds no image");
  header.frames = std::max(header.frames, 1);
  header.size.faces = (header.flags & flag_cube) != 0 ? 6 : 1;
  const PixelFormat& format = header.format.pixels;
  const Extent extent = Extent::checked(header.size, format);

  file.seek(*header.image_offset);
  ByteView images = file.take(file.remaining());
  const Bytes turned = header.is_xbox ? from_xbox(images, header.format) : Bytes();
  if (header.is_xbox) images = turned;
  const int face_count = stored_faces(header, extent, images.size());

  DecodedTexture decoded{.container = "vtf", .pixel_format = std::string(format.name)};
  decoded.texture.shape = extent.shape;
  decoded.texture.levels.resize(extent.levels);
  Faces faces(images, file, header);
  TexelDecoder decoder({format}, content_of(header));
  // The smallest level comes first, and levels past the last texel are stored too.
  const int stored_levels =
      header.is_xbox ? extent.levels : std::clamp<int>(static_cast<int>(header.size.levels), 1, 31);
  for (int index = stored_levels - 1; index >= 0; --index) {
    const Extent level = extent.level(index);
    const uint64_t size = face_bytes(level, format);
    for (int face = 0; face < face_count * header.frames; ++face) {
      if (index >= extent.levels || face >= std::min(face_count, 6)) {
        faces.skip(size);
        continue;
      }
      for (ByteReader slices(faces.read(size), "a face"); slices.remaining() > 0;) {
        decoded.texture.levels[index].push_back(
            finish(decoder.read(slices, level.width, level.height), header.format.finish));
      }
    }
  }
  if (header.frames > 1) {
    decoded.warnings.push_back(
        fmt::format("only the first of its {} frames is read", header.frames));
  }
  return decoded;
}

}  // namespace kiln
