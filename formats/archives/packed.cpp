#include "kiln/formats/archives/packed.hpp"

#include <algorithm>

#include "kiln/core/error.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"

namespace kiln::archives {
namespace {

constexpr size_t usual_piece = size_t{1} << 18;
/// Up to here, deflate is unpacked in one call, which is three times as fast but trusts the size.
constexpr uint64_t max_one_call_bytes = uint64_t{64} << 20;

void check_size(const Packed& packed, uint64_t found) {
  if (found == packed.size) return;
  fail(ErrorKind::invalid, "the data is truncated or damaged: it does not unpack to {} bytes",
       packed.size);
}

void check_crc(const Packed& packed, uint32_t found) {
  if (packed.crc.value_or(found) == found) return;
  fail(ErrorKind::invalid, "the data is damaged: its CRC is {:08x}, and should be {:08x}", found,
       *packed.crc);
}

/// Hands over the first `count` bytes, piece by piece.
void stream(const Packed& packed, uint64_t count,
            const std::function<void(uint64_t offset, ByteView piece)>& take) {
  Region input = packed.bytes;
  std::unique_ptr<Unpacker> unpacker;
  if (packed.method == Packed::Method::zip_lzma) {
    // Two bytes of version and two of size come before the properties.
    unpacker = make_lzma_unpacker(input.read(4, 5), count);
    input = input.part(9, input.size() - 9);
  } else {
    unpacker =
        packed.method == Packed::Method::bzip2 ? make_bzip2_unpacker() : make_deflate_unpacker();
  }
  uint64_t done = 0;
  uint32_t crc = 0;
  pump(*unpacker, input, std::min<uint64_t>(count, usual_piece), [&](ByteView piece, uint64_t) {
    piece = piece.first(std::min<uint64_t>(piece.size(), count - done));
    take(done, piece);
    crc = crc32_of(piece, crc);
    done += piece.size();
    return done < count;
  });
  if (done == count && count < packed.size) return;
  check_size(packed, done);
  check_crc(packed, crc);
}

}  // namespace

void fail_too_large() {
  fail(ErrorKind::limit, "it is over {} GiB unpacked, the most that Kiln takes from an archive",
       max_entry_bytes >> 30);
}

void pump(Unpacker& unpacker, const Region& packed, size_t piece_size,
          const std::function<bool(ByteView piece, uint64_t used)>& take) {
  constexpr size_t least_input = 4096;
  Bytes input;
  Bytes output(piece_size);
  ByteView waiting;
  uint64_t offset = 0;
  for (;;) {
    if (waiting.empty()) {
      input = packed.read_up_to(offset, std::max(piece_size, least_input));
      offset += input.size();
      waiting = input;
    }
    const bool is_starved = waiting.empty();
    const size_t count = unpacker.step(waiting, output);
    if (count == 0 && is_starved && !unpacker.has_ended()) {
      fail(ErrorKind::invalid, "the packed data is truncated");
    }
    if (!take(ByteView(output).first(count), offset - waiting.size())) return;
    if (unpacker.has_ended()) return;
  }
}

Bytes Packed::read(uint64_t count) const {
  count = std::min(count, size);
  Bytes whole;
  if (method == Method::stored) {
    check_size(*this, bytes.size());
    whole = bytes.read(0, count);
  } else if (method == Method::deflate && count == size &&
             std::max(size, bytes.size()) <= max_one_call_bytes) {
    if (size > 0) whole = unpack_deflate(bytes.read_all(), size);
  } else if (count > 0) {
    whole.reserve(count);  // Pages that stay unused cost nothing.
    stream(*this, count, [&](uint64_t, ByteView piece) {
      whole.insert(whole.end(), piece.begin(), piece.end());
    });
    return whole;
  }
  if (crc && count == size) check_crc(*this, crc32_of(whole));
  return whole;
}

Region Packed::open() const {
  if (method == Method::stored) return bytes;
  const auto spool = std::make_shared<Spool>();
  if (size > 0) {
    stream(*this, size, [&](uint64_t offset, ByteView piece) { spool->write(offset, piece); });
  }
  return {spool, 0, size};
}

}  // namespace kiln::archives
