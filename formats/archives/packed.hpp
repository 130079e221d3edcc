#pragma once

#include <functional>
#include <optional>

#include "kiln/formats/archives/region.hpp"
#include "kiln/formats/bytes/compression.hpp"

namespace kiln::archives {

inline constexpr uint64_t max_entry_bytes = uint64_t{2} << 30;

[[noreturn]] void fail_too_large();

/// Runs `unpacker` over a region until the stream ends, or `take`, which is also told how much has
/// been used of the region, returns false.
void pump(Unpacker& unpacker, const Region& packed, size_t piece_size,
          const std::function<bool(ByteView piece, uint64_t used)>& take);

/// One entry as its archive stores it.
struct Packed {
  enum class Method { stored, deflate, bzip2, zip_lzma };

  Region bytes;
  uint64_t size = bytes.size();  ///< Unpacked.
  Method method = Method::stored;
  std::optional<uint32_t> crc;

  /// The first `count` bytes. The checksum is tested if that is all of them.
  Bytes read(uint64_t count) const;
  /// For reading by offset: in place if it is stored, and otherwise from a spool.
  Region open() const;
};

}  // namespace kiln::archives
