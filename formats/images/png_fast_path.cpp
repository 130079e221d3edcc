#include "kiln/formats/images/png_fast_path.hpp"

#include <libdeflate.h>

#include <bit>
#include <cstring>
#include <utility>

#include "kiln/core/error.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/bytes/compression.hpp"
#include "kiln/formats/images/png_filters.hpp"

namespace kiln {
namespace {

Bytes join_texel_chunks(ByteView file) {
  ByteReader reader(file, "the PNG file", std::endian::big);
  reader.skip(8);
  Bytes stream;
  stream.reserve(file.size());
  while (true) {
    const uint64_t size = reader.u32();
    const ByteView chunk = reader.take(4 + size);
    const uint32_t checksum = reader.u32();
    if (has_magic(chunk, "IEND")) return stream;
    if (!has_magic(chunk, "IDAT")) continue;
    if (libdeflate_crc32(0, chunk.data(), chunk.size()) != checksum) {
      fail(ErrorKind::invalid, "a PNG chunk is damaged");
    }
    stream.insert(stream.end(), chunk.begin() + 4, chunk.end());
  }
}

// Each texel needs the one before it, so the only parallel work is among its own bytes. The
// compiler's vectors do that on the baseline of any CPU, with no dispatch.
using Texel = int16_t __attribute__((vector_size(16)));
using PackedTexel = uint8_t __attribute__((vector_size(8)));

template <size_t step>
Texel load_texel(const uint8_t* bytes) {
  uint64_t word = 0;
  for (size_t i = 0; i < step; ++i) word |= uint64_t{bytes[i]} << 8 * i;
  return __builtin_convertvector(std::bit_cast<PackedTexel>(word), Texel);
}

/// `row` may start a little before `filtered`, in the same memory.
template <size_t step, class Predict>
void add_predictions(const uint8_t* filtered, const uint8_t* above, uint8_t* row, size_t size,
                     Predict predict) {
  Texel left{};
  Texel corner{};
  for (size_t at = 0; at < size; at += step) {
    const Texel up = load_texel<step>(above + at);
    left = (load_texel<step>(filtered + at) + predict(left, up, corner)) & 255;
    corner = up;
    const auto word = std::bit_cast<uint64_t>(__builtin_convertvector(left, PackedTexel));
    for (size_t i = 0; i < step; ++i) row[at + i] = static_cast<uint8_t>(word >> 8 * i);
  }
}

/// In place: the rows close up over the bytes that named their filters.
template <size_t step>
void unfilter(Bytes& bytes, size_t row_bytes) {
  const Bytes zeros(row_bytes);
  const uint8_t* above = zeros.data();
  uint8_t* row = bytes.data();
  for (size_t at = 0; at < bytes.size(); at += row_bytes + 1, above = row, row += row_bytes) {
    const auto add = [&](auto predict) {
      add_predictions<step>(&bytes[at + 1], above, row, row_bytes, predict);
    };
    switch (static_cast<PngFilter>(bytes[at])) {
      case PngFilter::none: std::memmove(row, &bytes[at + 1], row_bytes); break;
      case PngFilter::left: add([](Texel left, Texel, Texel) { return left; }); break;
      case PngFilter::up: add([](Texel, Texel up, Texel) { return up; }); break;
      case PngFilter::average:
        add([](Texel left, Texel up, Texel) { return (left + up) >> 1; });
        break;
      case PngFilter::paeth:
        add([](Texel a, Texel b, Texel c) { return paeth_predictor(a, b, c); });
        break;
      default: fail(ErrorKind::invalid, "a PNG row has an unknown filter");
    }
  }
}

void unfilter(Bytes& bytes, size_t row_bytes, size_t step) {
  switch (step) {
    case 1: return unfilter<1>(bytes, row_bytes);
    case 2: return unfilter<2>(bytes, row_bytes);
    case 3: return unfilter<3>(bytes, row_bytes);
    case 4: return unfilter<4>(bytes, row_bytes);
    case 6: return unfilter<6>(bytes, row_bytes);
    default: return unfilter<8>(bytes, row_bytes);
  }
}

}  // namespace

std::optional<Image> decode_plain_png(ByteView file, int width, int height, const Layout& layout) {
  const size_t row_bytes = layout.texel_bytes() * width;
  Bytes bytes;
  try {
    bytes = unpack_zlib(join_texel_chunks(file), (row_bytes + 1) * height);
    unfilter(bytes, row_bytes, layout.texel_bytes());
  } catch (const Error&) {
    return std::nullopt;
  }
  bytes.resize(row_bytes * height);
  if (layout.sample == Sample::u16) {
    for (size_t i = 0; i < bytes.size(); i += 2) std::swap(bytes[i], bytes[i + 1]);
  }
  return Image(width, height, layout, std::move(bytes));
}

}  // namespace kiln
