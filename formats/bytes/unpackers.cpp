#define ZLIB_CONST
#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>

#include <array>
#include <cstdlib>
#include <new>

#include "kiln/core/error.hpp"
#include "kiln/formats/bytes/compression.hpp"

namespace kiln {
namespace {

[[noreturn]] void fail_damaged(std::string_view kind) {
  fail(ErrorKind::invalid, "the {} data is truncated or damaged", kind);
}

/// The three libraries name their streams' fields alike. Returns how much `run` wrote.
template <class Stream, class Run>
size_t advance(Stream& stream, ByteView& input, std::span<uint8_t> output, Run&& run) {
  constexpr size_t most = UINT32_MAX;
  const size_t offered = std::min(input.size(), most);
  const size_t room = std::min(output.size(), most);
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): bzip2 only reads it.
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<uint8_t*>(input.data()));
  stream.avail_in = offered;
  stream.next_out = reinterpret_cast<decltype(stream.next_out)>(output.data());
  stream.avail_out = room;
  run();
  input = input.subspan(offered - stream.avail_in);
  return room - stream.avail_out;
}

class DeflateUnpacker final : public Unpacker {
 public:
  DeflateUnpacker() {
    if (inflateInit2(&stream_, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  ~DeflateUnpacker() override { inflateEnd(&stream_); }

  size_t step(ByteView& input, std::span<uint8_t> output) override {
    return advance(stream_, input, output, [&] {
      const int result = inflate(&stream_, Z_NO_FLUSH);
      if (result == Z_STREAM_END) return note_end();
      if (result != Z_OK && result != Z_BUF_ERROR) fail_damaged("deflate");
    });
  }

 private:
  z_stream stream_{};
};

class Bzip2Unpacker final : public Unpacker {
 public:
  Bzip2Unpacker() {
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  ~Bzip2Unpacker() override { BZ2_bzDecompressEnd(&stream_); }

  size_t step(ByteView& input, std::span<uint8_t> output) override {
    return advance(stream_, input, output, [&] {
      const int result = BZ2_bzDecompress(&stream_);
      if (result == BZ_STREAM_END) return note_end();
      if (result != BZ_OK) fail_damaged("bzip2");
    });
  }

 private:
  bz_stream stream_{};
};

class LzmaUnpacker final : public Unpacker {
 public:
  LzmaUnpacker(ByteView properties, uint64_t size) : left_(size) {
    std::array<lzma_filter, 2> filters{{{LZMA_FILTER_LZMA1}, {LZMA_VLI_UNKNOWN}}};
    if (lzma_properties_decode(filters.data(), nullptr, properties.data(), properties.size()) !=
        LZMA_OK) {
      fail_damaged("LZMA");
    }
    const std::unique_ptr<lzma_options_lzma, void (*)(void*)> options(
        static_cast<lzma_options_lzma*>(filters[0].options), std::free);
    options->dict_size =
        std::max<uint64_t>(std::min<uint64_t>(options->dict_size, size), LZMA_DICT_SIZE_MIN);
    if (lzma_raw_decoder(&stream_, filters.data()) != LZMA_OK) fail_damaged("LZMA");
  }
  ~LzmaUnpacker() override { lzma_end(&stream_); }

  size_t step(ByteView& input, std::span<uint8_t> output) override {
    output = output.first(std::min<uint64_t>(output.size(), left_));
    return advance(stream_, input, output, [&] {
      const lzma_ret result = lzma_code(&stream_, LZMA_RUN);
      left_ -= output.size() - stream_.avail_out;
      // Without an end marker, what follows the last byte may look like damage.
      if (left_ == 0 || result == LZMA_STREAM_END) return note_end();
      if (result != LZMA_OK) fail_damaged("LZMA");
    });
  }

 private:
  lzma_stream stream_{};
  uint64_t left_;
};

}  // namespace

std::unique_ptr<Unpacker> make_deflate_unpacker() { return std::make_unique<DeflateUnpacker>(); }

std::unique_ptr<Unpacker> make_bzip2_unpacker() { return std::make_unique<Bzip2Unpacker>(); }

std::unique_ptr<Unpacker> make_lzma_unpacker(ByteView properties, uint64_t size) {
  return std::make_unique<LzmaUnpacker>(properties, size);
}

}  // namespace kiln
