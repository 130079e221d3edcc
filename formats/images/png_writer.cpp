#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <memory>
#include <new>
#include <utility>

#include "kiln/core/convert.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/formats/bytes/run_deflate.hpp"
#include "kiln/formats/images/codecs.hpp"
#include "kiln/formats/images/png_filters.hpp"

namespace kiln {
namespace {

/// Filters rows by the least sum of absolute differences.
class RowFilter {
 public:
  RowFilter(size_t row_bytes, const Layout& layout)
      : size_(row_bytes),
        step_(layout.texel_bytes()),
        swap_(layout.sample == Sample::u16),
        row_(step_ + size_),
        above_(step_ + size_) {}

  /// Makes `samples` the current row.
  void advance(const uint8_t* samples) {
    std::swap(row_, above_);
    std::copy_n(samples, size_, &row_[step_]);
    for (size_t i = step_; swap_ && i < row_.size(); i += 2) std::swap(row_[i], row_[i + 1]);
  }

  /// Writes the filter's number and the filtered row.
  void write(uint8_t* out) const {
    using enum PngFilter;
    PngFilter best = left;
    int least = INT_MAX;
    for (const PngFilter filter : {left, up, paeth, average, none}) {
      int cost = 0;
      // Processors sum the absolute differences of bytes in one instruction.
      predict(filter, [&](size_t, uint8_t byte, uint8_t guess) { cost += std::abs(byte - guess); });
      best = cost < least ? filter : best;
      least = std::min(cost, least);
    }
    *out++ = static_cast<uint8_t>(best);
    predict(best, [out](size_t i, uint8_t byte, uint8_t guess) { out[i] = byte - guess; });
  }

 private:
  /// Calls `visit(index, byte, prediction)` along the row.
  template <class Visit>
  [[gnu::always_inline]] void predict(PngFilter filter, Visit visit) const {
    const uint8_t* left = row_.data();
    const uint8_t* corner = above_.data();
    const uint8_t* here = left + step_;
    const uint8_t* up = corner + step_;
    const auto by = [&, size = size_](auto guess) {
      for (size_t i = 0; i < size; ++i) visit(i, here[i], guess(i));
    };
    switch (filter) {
      case PngFilter::none: return by([](size_t) { return 0; });
      case PngFilter::left: return by([=](size_t i) { return left[i]; });
      case PngFilter::up: return by([=](size_t i) { return up[i]; });
      case PngFilter::average: return by([=](size_t i) { return (left[i] + up[i]) / 2; });
      default: return by([=](size_t i) { return paeth_of_bytes(left[i], up[i], corner[i]); });
    }
  }

  size_t size_;
  size_t step_;
  bool swap_;
  Bytes row_;  ///< Both rows start with a texel of zeros, the left neighbour of the first.
  Bytes above_;
};

Bytes filter_rows(const Image& image, const Layout& layout) {
  const size_t row_bytes = layout.texel_bytes() * image.width();
  Bytes filtered((row_bytes + 1) * image.height());
  parallel_rows(image.height(), row_bytes, [&](int first, int end) {
    const int top = std::max(first - 1, 0);
    const bool converts = layout != image.layout();
    const Image band = converts ? convert_rows(image, top, end - top, layout) : Image();
    RowFilter filter(row_bytes, layout);
    for (int y = top; y < end; ++y) {
      filter.advance(converts ? band.row(y - top) : image.row(y));
      if (y >= first) filter.write(&filtered[(row_bytes + 1) * y]);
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

Bytes pack_zlib_matches(ByteView bytes, int level) {
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> deflater(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  if (!deflater) throw std::bad_alloc();
  const size_t bound = libdeflate_zlib_compress_bound(deflater.get(), bytes.size());
  // Left uninitialised, so that only the pages that get used count as memory.
  const auto buffer = std::make_unique_for_overwrite<uint8_t[]>(bound);  // NOLINT(*-c-arrays)
  const size_t size =
      libdeflate_zlib_compress(deflater.get(), bytes.data(), bytes.size(), buffer.get(), bound);
  return {buffer.get(), buffer.get() + size};
}

/// Evenly spread bands, each with enough rows to show what repeats. Empty for a small image.
Bytes sample_of_rows(ByteView filtered, size_t row_bytes) {
  constexpr size_t fewest_bands = 4;
  const size_t band = std::max(4 * row_bytes, size_t{1} << 14);
  if (filtered.size() <= fewest_bands * band) return {};
  const size_t count = std::max(filtered.size() / (32 * band), fewest_bands);
  const size_t stride = filtered.size() / count;
  Bytes sample;
  for (size_t i = 0; i < count; ++i) {
    const ByteView rows = filtered.subspan(i * stride + (stride - band) / 2, band);
    sample.insert(sample.end(), rows.begin(), rows.end());
  }
  return sample;
}

/// Patterns need matches, while paint and noise do better with runs alone.
Bytes pack_rows(ByteView filtered, size_t row_bytes, int level) {
  // A sample hides what the higher levels find far back, and beside them runs cost little.
  const Bytes sample = level <= 4 ? sample_of_rows(filtered, row_bytes) : Bytes();
  const ByteView trial = sample.empty() ? filtered : sample;
  Bytes runs = pack_zlib_runs(trial);
  Bytes matches = pack_zlib_matches(trial, level);
  if (sample.empty()) return std::move(runs.size() < matches.size() ? runs : matches);
  // A sample can miss a pattern, on which runs would lose far more than a near tie gains.
  const bool runs_win = runs.size() < matches.size() - matches.size() / 64;
  return runs_win ? pack_zlib_runs(filtered) : pack_zlib_matches(filtered, level);
}

void write_texel_chunks(ByteView packed, ByteSink& sink) {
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
  const size_t row_bytes = layout.texel_bytes() * image.width();
  write_texel_chunks(pack_rows(filter_rows(image, layout), row_bytes, level), sink);
  write_chunk("IEND", {}, sink);
}

}  // namespace kiln
