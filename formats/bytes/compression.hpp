#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "kiln/formats/bytes/byte_sink.hpp"

namespace kiln {

/// Deflate cannot shrink data more than this, so a header that implies more is lying.
inline constexpr uint64_t max_deflate_ratio = 1032;

/// One Zstandard frame of the `size` bytes that `produce` writes.
Bytes pack_zstd(uint64_t size, const std::function<void(ByteSink&)>& produce);

/// Each throws an `invalid` error unless the stream holds exactly `size` bytes.
Bytes unpack_zstd(ByteView packed, uint64_t size);
Bytes unpack_zlib(ByteView packed, uint64_t size);
Bytes unpack_deflate(ByteView packed, uint64_t size);
/// A raw LZMA1 stream, which need have no end marker, with its five bytes of properties.
Bytes unpack_lzma(ByteView properties, ByteView packed, uint64_t size);

/// A raw deflate stream.
Bytes pack_deflate(ByteView bytes);

/// As zip and PNG have it. `before` is that of the bytes that came earlier.
uint32_t crc32_of(ByteView bytes, uint32_t before = 0);

/// Unpacks a stream piece by piece, for one that is too large to hold or is not wanted whole.
class Unpacker {
 public:
  Unpacker() = default;
  Unpacker(const Unpacker&) = delete;
  Unpacker& operator=(const Unpacker&) = delete;
  virtual ~Unpacker() = default;

  /// Takes what it uses off `input`, and returns how much of `output` it filled. Throws an
  /// `invalid` error if the stream is damaged.
  virtual size_t step(ByteView& input, std::span<uint8_t> output) = 0;
  bool has_ended() const { return has_ended_; }

 protected:
  void note_end() { has_ended_ = true; }

 private:
  bool has_ended_ = false;
};

std::unique_ptr<Unpacker> make_deflate_unpacker();
std::unique_ptr<Unpacker> make_bzip2_unpacker();
/// For the first `size` bytes of a stream as `unpack_lzma` takes it.
std::unique_ptr<Unpacker> make_lzma_unpacker(ByteView properties, uint64_t size);

}  // namespace kiln
