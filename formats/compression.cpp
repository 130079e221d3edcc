#include "kiln/formats/compression.hpp"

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
  if (size > packed.size() * max_deflate_ratio) fail_damaged("zlib", size);
  const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!inflater) throw std::bad_alloc();
  Bytes bytes(size);
  if (libdeflate_zlib_decompress(inflater.get(), packed.data(), packed.size(), bytes.data(), size,
                                 nullptr) != LIBDEFLATE_SUCCESS) {
    fail_damaged("zlib", size);
  }
  return bytes;
}

}  // namespace kiln
