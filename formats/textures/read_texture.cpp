#include "kiln/formats/textures/read_texture.hpp"

#include <algorithm>
#include <array>

#include "kiln/core/convert.hpp"
#include "kiln/core/measure.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/gpu/dds.hpp"
#include "kiln/formats/gpu/ktx1.hpp"
#include "kiln/formats/gpu/ktx2.hpp"
#include "kiln/formats/gpu/vtf.hpp"
#include "kiln/formats/images/bmp.hpp"
#include "kiln/formats/images/codecs.hpp"
#include "kiln/formats/oiio/oiio.hpp"
#include "kiln/formats/openexr/openexr.hpp"

namespace kiln {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view container;
  std::string_view magic;
  size_t offset = 0;
};

// clang-format off
constexpr auto signatures = std::to_array<Signature>({
  {"png", "\x89PNG"}, {"jpeg", "\xFF\xD8\xFF"}, {"webp", "WEBP", 8}, {"hdr", "#?"},
  {"dds", "DDS "}, {"ktx", ktx1_magic}, {"ktx2", ktx2_magic}, {"vtf", "VTF\0"sv}, {"vtf", "VTFX"},
  {"vtf", "VTF3"}, {"exr", "v/1\x01"}, {"bmp", "BM"},
  // The rest go to OpenImageIO, under these names.
  {"tiff", "II*\0"sv}, {"tiff", "MM\0*"sv}, {"tiff", "II+\0"sv},
  {"tiff", "MM\0+"sv}, {"psd", "8BPS"}, {"gif", "GIF8"}, {"ico", "\0\0\1\0"sv},
  {"jpeg2000", "jP  ", 4}, {"jpeg2000", "\xFF\x4F\xFF\x51"}, {"heif", "ftyphei", 4},
  {"heif", "ftypmif1", 4}, {"heif", "ftypavif", 4}, {"dpx", "SDPX"}, {"dpx", "XPDS"},
  {"cineon", "\x80\x2A\x5F\xD7"}, {"cineon", "\xD7\x5F\x2A\x80"}, {"sgi", "\x01\xDA"},
  {"iff", "FOR4"}, {"softimage", "\x53\x80\xF6\x34"}, {"fits", "SIMPLE  ="}, {"dicom", "DICM", 128},
  {"pnm", "P1"}, {"pnm", "P2"}, {"pnm", "P3"}, {"pnm", "P4"}, {"pnm", "P5"}, {"pnm", "P6"},
  {"pnm", "PF"}, {"pnm", "Pf"},
});

/// Without a signature, or with TIFF's on other content: cameras' raw files and a film's first frame.
constexpr auto known_by_extension = std::to_array<std::string_view>({
  "rla", "zfile", "arw", "cr2", "cr3", "crw", "dng", "nef", "nrw", "orf", "pef", "raf", "rw2", "srw",
  "x3f", "avi", "m4v", "mov", "mp4", "mpg",
});

constexpr auto extensions = std::to_array<std::string_view>({
  "png", "jpg", "jpeg", "jpe", "jfif", "tga", "webp", "pcx", "hdr", "rgbe", "dds", "ktx", "ktx2",
  "exr", "tif", "tiff", "tx", "bmp", "psd", "psb", "gif", "jp2", "j2k", "heic", "heif", "avif", "dpx",
  "cin", "sgi", "rgb", "rgba", "iff", "pic", "pbm", "pgm", "ppm", "pnm", "pfm", "rla", "vtf", "wal", "mip",
});
// clang-format on

std::string_view recognise(ByteView bytes, std::string_view extension) {
  if (bytes.empty()) fail(ErrorKind::invalid, "the file is empty");
  if (const std::string_view kind = indexed_container(bytes); !kind.empty()) return kind;
  const bool named = std::ranges::count(known_by_extension, extension) > 0;
  // A TGA's first bytes may by chance be a short signature. The reverse is next to impossible.
  if (looks_like_tga(bytes)) return "tga";
  for (const auto& [container, magic, offset] : signatures) {
    if (has_magic(bytes, magic, offset) && !(named && container == "tiff")) return container;
  }
  if (looks_like_pcx(bytes)) return "pcx";
  if (named) return extension;
  if (has_magic(bytes, "version https://git-lfs")) {
    fail(ErrorKind::invalid, "this is a Git LFS pointer, not the image; run 'git lfs pull'");
  }
  if (extension == "crn") fail(ErrorKind::unsupported, "Kiln cannot read Crunch's .crn files");
  if (is_indexed(extension)) return extension;
  fail(ErrorKind::unsupported,
       "this is no image format that Kiln knows (PNG, JPEG, TGA, DDS, KTX2, EXR and others)");
}

Image decode_picture(ByteView bytes, const std::string& container, Warnings& warnings) {
  if (container == "png") return decode_png(bytes);
  if (container == "jpeg") return decode_jpeg(bytes, warnings);
  if (container == "tga") return decode_tga(bytes);
  if (container == "webp") return decode_webp(bytes);
  if (container == "hdr") return decode_radiance(bytes);
  if (container == "pcx") return decode_pcx(bytes);
  if (container == "bmp") return decode_bmp(bytes, warnings);
  return oiio().decode(bytes, container);
}

Image decode_indexed(const IndexedImage& image, const DecodeOptions& options) {
  if (!image.colors && !options.find_colors) {
    fail(ErrorKind::unsupported, "this texture has no colours without those of its game");
  }
  return paint(image, image.colors ? *image.colors : options.find_colors(image));
}

}  // namespace

DecodedTexture decode_texture(ByteView bytes, const DecodeOptions& options) {
  const std::string container(recognise(bytes, options.extension));
  if (container == "ktx2") return decode_ktx2(bytes);
  if (container == "ktx") return decode_ktx1(bytes);
  if (container == "dds") return decode_dds(bytes);
  if (container == "vtf") return decode_vtf(bytes);
  if (container == "exr") return openexr().decode(bytes);
  if (is_indexed(container)) {
    return {Texture(decode_indexed(parse_indexed(bytes, container), options)), container};
  }

  DecodedTexture decoded{.container = container};
  Image image = decode_picture(bytes, container, decoded.warnings);
  if ((container == "tga" || container == "bmp") && !options.keep_zero_alpha &&
      alpha_is_all(image, 0)) {
    image = convert(image, image.layout().without_alpha());
    decoded.warnings.emplace_back(
        "its alpha is zero everywhere, so it is taken as opaque; --alpha data keeps the zeros");
  }
  decoded.texture = Texture(std::move(image));
  return decoded;
}

std::span<const std::string_view> image_extensions() { return extensions; }

}  // namespace kiln
