#include "kiln/formats/bytes/compression.hpp"

#include <libdeflate.h>
#include <zstd.h>

#include <memory>
#include <new>

#include "kiln/core/error.hpp"

namespace kiln {
namespace {

class ZstdSink final : public ByteSink {
 public:
  explicit ZstdSink(uint64_t size) {
    if (!context_) throw std::bad_alloc();
    check(ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, level));
    check(ZSTD_CCtx_setPledgedSrcSize(context_.get(), size));
    packed_.reserve(ZSTD_compressBound(size));  // Pages that stay unused cost nothing.
  }

  Bytes finish() && {
    ZSTD_inBuffer nothing{};
    while (step(nothing, ZSTD_e_end) != 0) {
    }
    return std::move(packed_);
  }

 private:
  static constexpr int level = 9;

  static size_t check(size_t result) {
    if (ZSTD_isError(result) != 0) {
      fail(ErrorKind::internal, "Zstandard failed: {}", ZSTD_getErrorName(result));
    }
    return result;
  }

  size_t step(ZSTD_inBuffer& input, ZSTD_EndDirective directive) {
    ZSTD_outBuffer output{chunk_.data(), chunk_.size(), 0};
    const size_t pending = check(ZSTD_compressStream2(context_.get(), &output, &input, directive));
    packed_.insert(packed_.end(), chunk_.data(), chunk_.data() + output.pos);
    return pending;
  }

  void append(ByteView bytes) override {
    ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
    while (input.pos < input.size) step(input, ZSTD_e_continue);
  }

  std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
  Bytes chunk_ = Bytes(ZSTD_CStreamOutSize());
  Bytes packed_;
};

[[noreturn]] void fail_damaged(std::string_view kind, uint64_t size) {
  fail(ErrorKind::invalid, "the {} data is truncated or damaged: it does not unpack to {} bytes",
       kind, size);
}

Bytes inflate(ByteView packed, uint64_t size, std::string_view kind,
              decltype(libdeflate_zlib_decompress)* decompress) {
  if (size > packed.size() * max_deflate_ratio) fail_damaged(kind, size);
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  Bytes bytes(size);
  if (decompress(inflater.get(), packed.data(), packed.size(), bytes.data(), size, nullptr) !=
      LIBDEFLATE_SUCCESS) {
    fail_damaged(kind, size);
  }
  return bytes;
}

}  // namespace

Bytes pack_zstd(uint64_t size, const std::function<void(ByteSink&)>& produce) {
  ZstdSink sink(size);
  produce(sink);
  return std::move(sink).finish();
}

Bytes unpack_zstd(ByteView packed, uint64_t size) {
  constexpr uint64_t max_ratio = ZSTD_BLOCKSIZE_MAX / 4;  // A block that is one run has 4 bytes.
  if (size > packed.size() * max_ratio) fail_damaged("Zstandard", size);
  Bytes bytes(size);
  if (ZSTD_decompress(bytes.data(), size, packed.data(), packed.size()) != size) {
    fail_damaged("Zstandard", size);
  }
  return bytes;
}

Bytes unpack_zlib(ByteView packed, uint64_t size) {
  return inflate(packed, size, "zlib", libdeflate_zlib_decompress);
}

Bytes unpack_deflate(ByteView packed, uint64_t size) {
  return inflate(packed, size, "deflate", libdeflate_deflate_decompress);
}

Bytes unpack_lzma(ByteView properties, ByteView packed, uint64_t size) {
  const std::unique_ptr<Unpacker> unpacker = make_lzma_unpacker(properties, size);
  // The output grows as it comes, so a small stream cannot make us allocate what it declares.
  Bytes bytes;
  for (size_t done = 0; done < size;) {
    bytes.resize(std::min<uint64_t>(size, 4 * done + (1 << 20)));
    const size_t count = unpacker->step(packed, std::span(bytes).subspan(done));
    done += count;
    if (done < size && (count == 0 || unpacker->has_ended())) fail_damaged("LZMA", size);
  }
  return bytes;
}

Bytes pack_deflate(ByteView bytes) {
  constexpr int level = 6;
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> deflater(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  if (!deflater) throw std::bad_alloc();
  Bytes packed(libdeflate_deflate_compress_bound(deflater.get(), bytes.size()));
  packed.resize(libdeflate_deflate_compress(deflater.get(), bytes.data(), bytes.size(),
                                            packed.data(), packed.size()));
  return packed;
}

uint32_t crc32_of(ByteView bytes, uint32_t before) {
  return bytes.empty() ? before : libdeflate_crc32(before, bytes.data(), bytes.size());
}

}  // namespace kiln
