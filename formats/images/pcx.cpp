#include <algorithm>
#include <array>

#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/images/codecs.hpp"

namespace kiln {
namespace {

constexpr size_t pcx_header_bytes = 128;
constexpr size_t long_palette_bytes = 768;
constexpr uint8_t run_flag = 0xC0;

struct PcxHeader {
  explicit PcxHeader(const ByteReader& file)
      : has_runs(file.at<uint8_t>(2) == 1),
        bits(file.at<uint8_t>(3)),
        width(file.at<uint16_t>(8) - file.at<uint16_t>(4) + 1),
        height(file.at<uint16_t>(10) - file.at<uint16_t>(6) + 1),
        short_palette(file.view(16, 48)),
        planes(file.at<uint8_t>(65)),
        plane_bytes(file.at<uint16_t>(66)) {}

  bool has_runs;
  int bits;
  int width;
  int height;
  ByteView short_palette;
  int planes;
  size_t plane_bytes;  ///< Of one row.
};

Bytes read_rows(ByteReader& reader, const PcxHeader& header) {
  const size_t size = header.plane_bytes * header.planes * header.height;
  reader.require(header.has_runs ? size / 32 : size);
  Bytes rows;
  rows.reserve(size);
  while (rows.size() < size) {
    const uint8_t byte = reader.u8();
    if (header.has_runs && byte >= run_flag) {
      rows.resize(std::min(size, rows.size() + byte - run_flag), reader.u8());
    } else {
      rows.push_back(byte);
    }
  }
  return rows;
}

/// `reader` stands at the end of the rows.
ByteView find_palette(const ByteReader& reader, const PcxHeader& header) {
  static constexpr std::array<uint8_t, 6> black_and_white{0, 0, 0, 255, 255, 255};
  if (header.bits * header.planes == 1) return black_and_white;
  if (header.bits < 8) return header.short_palette;
  // It ends the file, behind a marker that Quake's tools did not always write.
  reader.require(long_palette_bytes);
  return reader.view(reader.size() - long_palette_bytes, long_palette_bytes);
}

int palette_index(const uint8_t* row, int x, const PcxHeader& header) {
  const int bit = x * header.bits;
  int index = 0;
  for (int plane = 0; plane < header.planes; ++plane) {
    const int byte = row[plane * header.plane_bytes + bit / 8];
    index |= ((byte >> (8 - header.bits - bit % 8)) & ((1 << header.bits) - 1))
             << plane * header.bits;
  }
  return index;
}

}  // namespace

bool looks_like_pcx(ByteView bytes) {
  return bytes.size() > 3 && bytes[0] == 10 && bytes[1] <= 5 && bytes[2] <= 1 &&
         (bytes[3] == 1 || bytes[3] == 2 || bytes[3] == 4 || bytes[3] == 8);
}

Image decode_pcx(ByteView bytes) {
  ByteReader reader(bytes, "the PCX file");
  reader.skip(pcx_header_bytes);
  const PcxHeader header(reader);
  check_image_size(header.width, header.height);
  const bool direct = header.bits == 8 && (header.planes == 3 || header.planes == 4);
  if (!direct && (header.planes == 0 || (header.planes > 1 && header.bits * header.planes > 4))) {
    fail(ErrorKind::unsupported, "PCX with {} planes of {} bits is not supported", header.planes,
         header.bits);
  }
  if (header.plane_bytes * 8 < static_cast<size_t>(header.width) * header.bits) {
    fail(ErrorKind::invalid, "the PCX rows are too short for {} pixels", header.width);
  }
  const Bytes rows = read_rows(reader, header);
  const ByteView palette = direct ? ByteView() : find_palette(reader, header);

  const int channels = direct ? header.planes : 3;
  Image image(header.width, header.height, {picture_channels(channels)});
  for (int y = 0; y < header.height; ++y) {
    const uint8_t* row = &rows[header.plane_bytes * header.planes * y];
    for (int x = 0; x < header.width; ++x) {
      const int entry = direct ? 0 : 3 * palette_index(row, x, header);
      for (int c = 0; c < channels; ++c) {
        image.texel(x, y)[c] = direct ? row[c * header.plane_bytes + x] : palette[entry + c];
      }
    }
  }
  return image;
}

}  // namespace kiln
