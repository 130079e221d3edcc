#pragma once

#include <cstdint>
#include <functional>

#include "kiln/formats/byte_sink.hpp"

namespace kiln {

/// Deflate cannot shrink data more than this, so a header that implies more is lying.
inline constexpr uint64_t max_deflate_ratio = 1032;

/// One Zstandard frame of the `size` bytes that `produce` writes.
Bytes pack_zstd(uint64_t size, const std::function<void(ByteSink&)>& produce);

/// Each throws an `invalid` error unless the stream holds exactly `size` bytes.
Bytes unpack_zstd(ByteView packed, uint64_t size);
Bytes unpack_zlib(ByteView packed, uint64_t size);

}  // namespace kiln
