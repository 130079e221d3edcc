#include <algorithm>

#include "kiln/core/convert.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/images/codecs.hpp"

namespace kiln {
namespace {

constexpr size_t tga_header_bytes = 18;
constexpr uint8_t color_mapped = 1, true_color = 2, grayscale = 3, run_length_flag = 8;
constexpr uint8_t alpha_bits_mask = 0x0F, right_to_left = 0x10, top_down = 0x20;

struct TgaHeader {
  uint8_t id_bytes;
  uint8_t has_palette;
  uint8_t type;
  uint16_t palette_first;
  uint16_t palette_count;
  uint8_t palette_bits;
  uint32_t origin;
  uint16_t width;
  uint16_t height;
  uint8_t bits;
  uint8_t descriptor;

  int kind() const { return type & ~run_length_flag; }
};

TgaHeader read_tga_header(ByteReader& in) {
  return {in.u8(),  in.u8(),  in.u8(),  in.u16(), in.u16(), in.u8(),
          in.u32(), in.u16(), in.u16(), in.u8(),  in.u8()};
}

bool is_color_depth(int bits) { return bits == 15 || bits == 16 || bits == 24 || bits == 32; }

size_t bytes_for(int bits) { return divide_up(bits, 8); }

Channels channels_of(const TgaHeader& header) {
  if (header.kind() == grayscale) return header.bits == 8 ? Channels::gray : Channels::gray_alpha;
  const int bits = header.kind() == color_mapped ? header.palette_bits : header.bits;
  // Games ship 32-bit files that use alpha and declare none; the top bit of 16 is mostly junk.
  const bool alpha = bits == 32 || (bits == 16 && (header.descriptor & alpha_bits_mask) != 0);
  return alpha ? Channels::rgba : Channels::rgb;
}

/// From BGR(A) in `step` bytes a texel to RGB(A) in `channels`. With 3 or 4 of both, also back.
void unpack_colors(ByteView stored, size_t step, size_t channels, uint8_t* out) {
  const auto widen = [](int five_bits) {
    return static_cast<uint8_t>((five_bits * 255 + 15) / 31);
  };
  for (size_t at = 0; at < stored.size(); at += step, out += channels) {
    if (step == 2) {
      const int word = stored[at] | stored[at + 1] << 8;
      for (size_t c = 0; c < 3; ++c) out[c] = widen((word >> (10 - 5 * c)) & 31);
      if (channels == 4) out[3] = (word & 0x8000) != 0 ? 255 : 0;
    } else {
      for (size_t c = 0; c < 3; ++c) out[c] = stored[at + 2 - c];
      if (channels == 4) out[3] = stored[at + 3];
    }
  }
}

/// Runs may cross the ends of rows, and the last may overshoot.
Bytes expand_runs(ByteReader& reader, size_t texels, size_t step) {
  reader.require(divide_up<size_t>(texels, 128) * (step + 1));
  Bytes bytes;
  bytes.reserve(texels * step);  // Pages that stay unused cost nothing.
  for (size_t done = 0; done < texels;) {
    const uint8_t packet = reader.u8();
    const size_t count = std::min<size_t>((packet & 0x7F) + 1, texels - done);
    const bool repeats = (packet & 0x80) != 0;
    const ByteView given = reader.take(repeats ? step : count * step);
    bytes.resize((done + count) * step);
    uint8_t* out = &bytes[done * step];
    std::ranges::copy(given, out);
    for (size_t i = given.size(); i < count * step; ++i) out[i] = out[i - step];
    done += count;
  }
  return bytes;
}

void look_up_palette(const TgaHeader& header, ByteView stored_palette, ByteView indices,
                     Image& image) {
  const size_t channels = image.layout().channel_count();
  Bytes palette(header.palette_count * channels);
  unpack_colors(stored_palette, bytes_for(header.palette_bits), channels, palette.data());
  const size_t step = bytes_for(header.bits);
  uint8_t* out = image.row(0);
  for (size_t at = 0; at < indices.size(); at += step) {
    const int index = indices[at] | (step == 2 ? indices[at + 1] << 8 : 0);
    const int entry = index - header.palette_first;
    if (entry < 0 || entry >= header.palette_count) {
      fail(ErrorKind::invalid, "the TGA file uses colour {}, which its palette lacks", index);
    }
    out = std::copy_n(&palette[entry * channels], channels, out);
  }
}

}  // namespace

bool looks_like_tga(ByteView bytes) {
  if (bytes.size() < tga_header_bytes) return false;
  ByteReader reader(bytes, "the TGA file");
  const TgaHeader header = read_tga_header(reader);
  if (header.has_palette > 1 || header.width == 0 || header.height == 0) return false;
  const bool narrow = header.bits == 8 || header.bits == 16;
  switch (header.kind()) {
    case color_mapped:
      return narrow && header.has_palette == 1 && is_color_depth(header.palette_bits);
    case true_color: return is_color_depth(header.bits);
    case grayscale: return narrow;
    default: return false;
  }
}

Image decode_tga(ByteView bytes) {
  ByteReader reader(bytes, "the TGA file");
  const TgaHeader header = read_tga_header(reader);
  check_image_size(header.width, header.height);
  reader.skip(header.id_bytes);
  const ByteView palette =
      reader.take(bytes_for(header.palette_bits) * header.palette_count * header.has_palette);
  const size_t texels = size_t{header.width} * header.height;
  const size_t step = bytes_for(header.bits);
  const bool has_runs = (header.type & run_length_flag) != 0;
  const Bytes expanded = has_runs ? expand_runs(reader, texels, step) : Bytes();
  const ByteView stored = has_runs ? expanded : reader.take(texels * step);

  Image image(header.width, header.height, {channels_of(header)});
  if (header.kind() == color_mapped) {
    look_up_palette(header, palette, stored, image);
  } else if (header.kind() == true_color) {
    unpack_colors(stored, step, image.layout().channel_count(), image.row(0));
  } else {
    std::ranges::copy(stored, image.row(0));
  }
  if ((header.descriptor & top_down) == 0) flip_vertically(image);
  if ((header.descriptor & right_to_left) != 0) flip_horizontally(image);
  return image;
}

void write_tga(const Image& image, const Layout& layout, ByteSink& sink) {
  const size_t channels = layout.channel_count();
  sink.fill(2);  // No ID and no palette.
  sink.u8(channels == 1 ? grayscale : true_color);
  sink.fill(9);
  sink.u16(static_cast<uint16_t>(image.width()));
  sink.u16(static_cast<uint16_t>(image.height()));
  sink.u8(static_cast<uint8_t>(8 * channels));
  sink.u8(channels == 4 ? 8 : 0);
  Bytes swapped(channels * image.width());
  for (int y = image.height() - 1; y >= 0; --y) {
    const Image converted = convert_rows(image, y, 1, layout);
    const ByteView row = converted.bytes();
    if (channels > 1) unpack_colors(row, channels, channels, swapped.data());
    sink.write(channels > 1 ? swapped : row);
  }
  sink.fill(8);  // The footer of version 2, without extensions.
  sink.text("TRUEVISION-XFILE.");
  sink.u8(0);
}

}  // namespace kiln
