#include "kiln/formats/images/bmp.hpp"

#include <algorithm>
#include <array>

#include "kiln/core/convert.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/gpu/bit_fields.hpp"
#include "kiln/formats/gpu/texel_decoder.hpp"
#include "kiln/formats/images/codecs.hpp"

namespace kiln {
namespace {

constexpr uint32_t file_header_bytes = 14, core_header_bytes = 12, info_header_bytes = 40;
constexpr int row_alignment = 4;

enum class Compression : uint32_t { none, runs8, runs4, masks, jpeg, png, alpha_masks };

struct BmpHeader {
  int width = 0;
  int height = 0;
  bool top_down = false;
  int bits = 0;
  Compression compression = Compression::none;
  std::array<uint32_t, 4> masks{};
  ByteView palette;  ///< BGR, in entries of `entry_bytes`.
  size_t entry_bytes = 4;
  size_t texels_at = 0;

  bool has_masks() const {
    return bits >= 16 &&
           (compression == Compression::masks || compression == Compression::alpha_masks);
  }
  /// OS/2 gave its 24-bit runs the number that Windows gave to JPEG.
  bool has_runs() const {
    return (compression == Compression::runs8 && bits == 8) ||
           (compression == Compression::runs4 && bits == 4) ||
           (compression == Compression::jpeg && bits == 24);
  }
};

BmpHeader read_bmp_header(const ByteReader& file) {
  const auto size = file.at<uint32_t>(file_header_bytes);
  if (size != core_header_bytes && (size < 16 || size > 124)) {
    fail(ErrorKind::unsupported, "a BMP header of {} bytes is not supported", size);
  }
  const bool is_core = size == core_header_bytes;
  // OS/2's second header may end after any field.
  const auto word = [&](uint32_t at) {
    return at + 4 <= size ? file.at<uint32_t>(file_header_bytes + at) : 0;
  };
  const int64_t width = is_core ? file.at<uint16_t>(18) : file.at<int32_t>(18);
  const int64_t height = is_core ? file.at<uint16_t>(20) : file.at<int32_t>(22);
  check_image_size(width, std::abs(height));
  BmpHeader header{.width = static_cast<int>(width),
                   .height = static_cast<int>(std::abs(height)),
                   .top_down = height < 0,
                   .bits = file.at<uint16_t>(is_core ? 24 : 28),
                   .compression = Compression{word(16)},
                   .entry_bytes = is_core ? 3U : 4U,
                   .texels_at = file.at<uint32_t>(10)};
  size_t end = file_header_bytes + size;
  if (header.has_masks()) {
    // They lie in a long header, and at the same place after a short one.
    const size_t count = size >= 56 || header.compression == Compression::alpha_masks ? 4 : 3;
    const size_t masks_at = file_header_bytes + info_header_bytes;
    for (size_t i = 0; i < count; ++i) header.masks[i] = file.at<uint32_t>(masks_at + 4 * i);
    end = std::max(end, masks_at + 4 * count);
  }
  if (header.bits > 0 && header.bits <= 8) {
    const uint32_t most = 1U << header.bits;
    size_t colors = word(32) == 0 ? most : std::min(word(32), most);
    if (header.texels_at > end) {
      colors = std::min(colors, (header.texels_at - end) / header.entry_bytes);
    }
    header.palette = file.view(end, colors * header.entry_bytes);
  }
  header.texels_at = std::max(header.texels_at, end + header.palette.size());
  return header;
}

/// The `index`th number of `bits` bits, from the highest of each byte.
uint8_t packed_at(ByteView bytes, size_t index, int bits) {
  const size_t bit = index * bits;
  return (bytes[bit / 8] >> (8 - bits - bit % 8)) & ((1 << bits) - 1);
}

Image read_indices(ByteReader& file, const BmpHeader& header) {
  const size_t pitch = round_up(divide_up(header.width * header.bits, 8), row_alignment);
  const ByteView stored = file.take(pitch * header.height);
  Image indices(header.width, header.height, {Channels::gray});
  for (int y = 0; y < header.height; ++y) {
    const ByteView row = stored.subspan(y * pitch);
    for (int x = 0; x < header.width; ++x) indices.row(y)[x] = packed_at(row, x, header.bits);
  }
  return indices;
}

/// Calls `put(x, y, count, given, repeats)` for each run, which may pass the end of its row.
template <class Put>
void for_each_run(ByteReader file, const BmpHeader& header, Put put) {
  constexpr uint8_t end_of_row = 0, end_of_image = 1, jump = 2;
  int64_t x = 0;
  for (int64_t y = 0; y < header.height;) {
    const bool is_last_texel = y == header.height - 1 && x >= header.width;
    if (is_last_texel) return;
    if (const int count = file.u8(); count > 0) {
      put(x, y, count, file.take(divide_up(header.bits, 8)), true);
      x += count;
    } else if (const int code = file.u8(); code == end_of_row) {
      x = 0;
      ++y;
    } else if (code == end_of_image) {
      return;
    } else if (code == jump) {
      x += file.u8();
      y += file.u8();
    } else {
      put(x, y, code, file.take(round_up(divide_up(code * header.bits, 8), 2)), false);
      x += code;
    }
  }
}

/// To indices, or for 24 bits to RGB. What the runs skip is zero.
Image expand_runs(const ByteReader& file, const BmpHeader& header) {
  for_each_run(file, header, [](auto...) {});  // A file that is cut short then costs no memory.
  const bool is_bgr = header.bits == 24;
  Image image(header.width, header.height, {is_bgr ? Channels::rgb : Channels::gray});
  for_each_run(file, header, [&](int64_t x, int64_t y, int count, ByteView given, bool repeats) {
    const size_t period = repeats ? (header.bits == 4 ? 2 : 1) : count;
    for (int i = 0; i < count && x + i < header.width; ++i) {
      uint8_t* out = image.texel(static_cast<int>(x + i), static_cast<int>(y));
      if (is_bgr) {
        std::ranges::reverse_copy(given.subspan(i % period * 3, 3), out);
      } else {
        *out = packed_at(given, i % period, header.bits);
      }
    }
  });
  return image;
}

/// An 8-bit file whose whole palette is gray is how a BMP stores one channel.
Image look_up(const Image& indices, const BmpHeader& header, Warnings& warnings) {
  std::array<std::array<uint8_t, 3>, 256> colors{};
  const size_t count = header.palette.size() / header.entry_bytes;
  for (size_t i = 0; i < count; ++i) {
    std::ranges::reverse_copy(header.palette.subspan(i * header.entry_bytes, 3), colors[i].begin());
  }
  const bool gray = header.bits == 8 && std::ranges::all_of(colors, [](auto c) {
                      return c[0] == c[1] && c[1] == c[2];
                    });
  Image image(indices.width(), indices.height(), {gray ? Channels::gray : Channels::rgb});
  uint8_t* out = image.row(0);
  size_t unknown = 0;
  for (const uint8_t index : indices.bytes()) {
    out = std::copy_n(colors[index].begin(), gray ? 1 : 3, out);
    unknown += index >= count ? 1 : 0;
  }
  if (unknown > 0) {
    warnings.push_back(fmt::format("its palette lacks the colour of {}, which is taken as black",
                                   counted(unknown, "texel")));
  }
  return image;
}

PixelFormat direct_format(const BmpHeader& header) {
  if (header.has_masks() && header.masks != std::array<uint32_t, 4>{}) {
    const uint32_t texel = UINT32_MAX >> (32 - header.bits);
    std::array<BitField, 4> fields{};
    for (size_t i = 0; i < fields.size(); ++i) fields[i] = field_of_mask(header.masks[i] & texel);
    PixelFormat format = format_of_fields(fields, header.bits / 8);
    format.fields = fields;  // A channel without a mask is black, and leaves the others colours.
    format.channels = fields[3].bits > 0 ? Channels::rgba : Channels::rgb;
    format.sample = std::min(format.sample, Sample::u16);
    return format;
  }
  if (header.bits == 16) return spelt_format("b5g5r5x1");
  return pixel_format(header.bits == 24 ? "bgr8" : "bgra8");
}

/// GDI+ stores linear light, with 13 bits after the point.
Image read_fixed_point(ByteReader& file, const BmpHeader& header) {
  const ByteReader texels(file.take(uint64_t{8} * header.width * header.height), "the BMP file");
  const Layout layout{Channels::rgba, Sample::f32, Content::linear_color};
  return generate_image(header.width, header.height, layout, [&](int y, Row row) {
    uint64_t at = uint64_t{8} * header.width * y;
    for (int x = 0; x < header.width; ++x) {
      for (const int channel : {2, 1, 0, 3}) {
        row[channel][x] = static_cast<float>(texels.at<int16_t>(at)) / 8192;
        at += 2;
      }
    }
  });
}

/// In the order of the file's rows.
Image read_texels(ByteReader& file, const BmpHeader& header, Warnings& warnings) {
  const int bits = header.bits;
  if (header.has_runs()) {
    Image image = expand_runs(file, header);
    return bits == 24 ? std::move(image) : look_up(image, header, warnings);
  }
  const bool is_plain = header.compression == Compression::none;
  if (is_plain && (bits == 1 || bits == 2 || bits == 4 || bits == 8)) {
    return look_up(read_indices(file, header), header, warnings);
  }
  if (is_plain && bits == 64) return read_fixed_point(file, header);
  if ((is_plain || header.has_masks()) && (bits == 16 || bits == 24 || bits == 32)) {
    return TexelDecoder({direct_format(header), true})
        .read(file, header.width, header.height, row_alignment);
  }
  fail(ErrorKind::unsupported, "a BMP of {} with compression {} is not supported",
       counted(bits, "bit"), static_cast<uint32_t>(header.compression));
}

}  // namespace

Image decode_bmp(ByteView bytes, Warnings& warnings) {
  ByteReader file(bytes, "the BMP file");
  const BmpHeader header = read_bmp_header(file);
  file.seek(header.texels_at);
  const ByteView rest = bytes.subspan(header.texels_at);
  if (header.compression == Compression::png) return decode_png(rest);
  if (header.compression == Compression::jpeg && has_magic(rest, "\xFF\xD8\xFF")) {
    return decode_jpeg(rest, warnings);
  }
  Image image = read_texels(file, header, warnings);
  if (!header.top_down) flip_vertically(image);
  return image;
}

}  // namespace kiln
