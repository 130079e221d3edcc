#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <new>

#include "kiln/core/convert.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/formats/images/codecs.hpp"
#include "kiln/formats/images/png_filters.hpp"

namespace kiln {
namespace {

/// Filters rows by the PNG specification's heuristic: the least sum of absolute differences.
class RowFilter {
 public:
  RowFilter(size_t row_bytes, const Layout& layout)
      : size_(row_bytes),
        step_(layout.texel_bytes()),
        swap_(layout.sample == Sample::u16),
        row_(step_ + size_),
        above_(step_ + size_),
        trial_(size_) {}

  /// Makes `samples` the current row.
  void advance(const uint8_t* samples) {
    std::swap(row_, above_);
    std::copy_n(samples, size_, &row_[step_]);
    for (size_t i = step_; swap_ && i < row_.size(); i += 2) std::swap(row_[i], row_[i + 1]);
  }

  /// Writes the filter's number and the filtered row.
  void write(std::span<const PngFilter> candidates, uint8_t* out) {
    uint32_t least = UINT32_MAX;
    for (const PngFilter filter : candidates) {
      const uint32_t cost = try_filter(filter);
      if (cost >= least) continue;
      least = cost;
      out[0] = static_cast<uint8_t>(filter);
      std::ranges::copy(trial_, out + 1);
    }
  }

 private:
  template <class Predict>
  uint32_t subtract(Predict predict) {
    const uint8_t* left = row_.data();
    const uint8_t* corner = above_.data();
    const uint8_t* here = left + step_;
    const uint8_t* up = corner + step_;
    uint8_t* __restrict out = trial_.data();
    const size_t size = size_;
    for (size_t i = 0; i < size; ++i) {
      out[i] = static_cast<uint8_t>(here[i] - predict(left[i], up[i], corner[i]));
    }
    int cost = 0;
    for (size_t i = 0; i < size; ++i) cost += std::abs(static_cast<uint8_t>(out[i] ^ 0x80) - 0x80);
    return cost;
  }

  uint32_t try_filter(PngFilter filter) {
    switch (filter) {
      case PngFilter::none: return subtract([](int, int, int) { return 0; });
      case PngFilter::left: return subtract([](int left, int, int) { return left; });
      case PngFilter::up: return subtract([](int, int up, int) { return up; });
      case PngFilter::average:
        return subtract([](int left, int up, int) { return (left + up) / 2; });
      default:
        return subtract([](int16_t a, int16_t b, int16_t c) { return paeth_predictor(a, b, c); });
    }
  }

  size_t size_;
  size_t step_;
  bool swap_;
  Bytes row_;  ///< Both rows start with a texel of zeros, the left neighbour of the first.
  Bytes above_;
  Bytes trial_;
};

Bytes filter_rows(const Image& image, const Layout& layout, int level) {
  using enum PngFilter;
  static constexpr std::array filters{left, up, paeth, average, none};
  // At the fastest level, trying them all would take a third as long as deflate.
  const auto candidates = std::span(filters).first(level == 1 ? 2 : filters.size());
  const size_t row_bytes = layout.texel_bytes() * image.width();
  Bytes filtered((row_bytes + 1) * image.height());
  parallel_rows(image.height(), row_bytes, [&](int first, int end) {
    const int top = std::max(first - 1, 0);
    const Image band = convert_rows(image, top, end - top, layout);
    RowFilter filter(row_bytes, layout);
    for (int y = top; y < end; ++y) {
      filter.advance(band.row(y - top));
      if (y >= first) filter.write(candidates, &filtered[(row_bytes + 1) * y]);
    }
  });
  return filtered;
}

void write_chunk(std::string_view type, ByteView data, ByteSink& sink) {
  sink.number(static_cast<uint32_t>(data.size()), std::endian::big);
  sink.text(type);
  sink.write(data);
  uint32_t crc = libdeflate_crc32(0, type.data(), type.size());
  if (!data.empty()) crc = libdeflate_crc32(crc, data.data(), data.size());
  sink.number(crc, std::endian::big);
}

void write_texel_chunks(ByteView filtered, int level, ByteSink& sink) {
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> deflater(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  if (!deflater) throw std::bad_alloc();
  const size_t bound = libdeflate_zlib_compress_bound(deflater.get(), filtered.size());
  // Left uninitialised, so that only the pages that get used count as memory.
  const auto buffer = std::make_unique_for_overwrite<uint8_t[]>(bound);  // NOLINT(*-c-arrays)
  ByteView packed(buffer.get(), libdeflate_zlib_compress(deflater.get(), filtered.data(),
                                                         filtered.size(), buffer.get(), bound));
  while (!packed.empty()) {
    const size_t size = std::min(packed.size(), size_t{1} << 22);
    write_chunk("IDAT", packed.first(size), sink);
    packed = packed.subspan(size);
  }
}

}  // namespace

void write_png(const Image& image, const Layout& layout, int level, ByteSink& sink) {
  MemorySink header;
  header.number(image.width(), std::endian::big);
  header.number(image.height(), std::endian::big);
  header.u8(static_cast<uint8_t>(8 * layout.sample_bytes()));
  header.u8((layout.is_gray() ? 0 : 2) | (layout.has_alpha() ? 4 : 0));
  header.fill(3);  // Deflate, adaptive filters, not interlaced.

  sink.text("\x89PNG\r\n\x1A\n");
  write_chunk("IHDR", header.bytes(), sink);
  if (layout.content == Content::srgb_color) write_chunk("sRGB", std::array<uint8_t, 1>{0}, sink);
  write_texel_chunks(filter_rows(image, layout, level), level, sink);
  write_chunk("IEND", {}, sink);
}

}  // namespace kiln
