#include "kiln/formats/textures/picture_header.hpp"

#include <webp/decode.h>

#include "kiln/core/error.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/gpu/ktx2.hpp"
#include "kiln/formats/gpu/pixel_format.hpp"

namespace kiln {
namespace {

PictureHeader header_for(int64_t width, int64_t height, std::string_view format = "rgba8") {
  check_image_size(width, height);
  PictureHeader header{{static_cast<int>(width), static_cast<int>(height)}};
  for (const Size level : level_sizes(header.size, {})) {
    header.gpu_bytes += pixel_format(format).image_bytes(level.width, level.height);
  }
  return header;
}

/// Walks the segments up to the start of a frame (ITU T.81, table B.1).
PictureHeader jpeg_header(const ByteReader& file) {
  constexpr uint8_t fill = 0xFF;
  for (uint64_t at = 2;; at += 2 + file.at<uint16_t>(at + 2)) {
    while (file.at<uint8_t>(at) != fill || file.at<uint8_t>(at + 1) == fill) ++at;
    const auto marker = file.at<uint8_t>(at + 1);
    if (marker >> 4 == 0xC && marker != 0xC4 && marker != 0xC8 && marker != 0xCC) {
      return header_for(file.at<uint16_t>(at + 7), file.at<uint16_t>(at + 5));
    }
  }
}

}  // namespace

std::optional<PictureHeader> read_picture_header(ByteView file) try {
  const ByteReader big(file, "the picture", std::endian::big);
  if (has_magic(file, "\x89PNG")) return header_for(big.at<uint32_t>(16), big.at<uint32_t>(20));
  if (has_magic(file, "\xFF\xD8\xFF")) return jpeg_header(big);
  if (has_magic(file, ktx2_magic)) {
    const ByteReader little(file, "the picture");
    return header_for(little.at<uint32_t>(20), little.at<uint32_t>(24), "uastc");
  }
  if (has_magic(file, "ftypavif", 4)) {
    const size_t extents = text_of(file).find("ispe");
    if (extents == std::string_view::npos) return std::nullopt;
    return header_for(big.at<uint32_t>(extents + 8), big.at<uint32_t>(extents + 12));
  }
  WebPBitstreamFeatures webp{};
  if (!has_magic(file, "WEBP", 8) ||
      WebPGetFeatures(file.data(), file.size(), &webp) != VP8_STATUS_OK) {
    return std::nullopt;
  }
  PictureHeader header = header_for(webp.width, webp.height);
  header.is_lossless_webp = webp.format == 2;
  return header;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace kiln
