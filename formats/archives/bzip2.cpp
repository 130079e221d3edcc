#include "kiln/formats/archives/readers.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"

namespace kiln::archives {
namespace {

/// bzip2 does not say how large its content is, and takes ten seconds to reach the limit. But no
/// asset starts with this much that shrinks so well, and goes on at a rate that would pass it.
bool is_bound_to_be_too_large(uint64_t unpacked, uint64_t used, uint64_t packed) {
  constexpr uint64_t sample = uint64_t{128} << 20;
  constexpr uint64_t absurd_ratio = 10'000;
  const uint64_t ratio = unpacked / std::max<uint64_t>(used, 1);
  return unpacked > max_entry_bytes ||
         (unpacked > sample && ratio > absurd_ratio && packed > max_entry_bytes / ratio);
}

Region unpack(const Region& file) {
  constexpr size_t piece_size = size_t{1} << 18;
  const auto spool = std::make_shared<Spool>();
  uint64_t size = 0;
  // Parallel packers write one stream after another.
  for (uint64_t start = 0; has_magic(file.read_up_to(start, 3), "BZh");) {
    const uint64_t stream_start = start;
    pump(*make_bzip2_unpacker(), file.part(start, file.size() - start), piece_size,
         [&](ByteView piece, uint64_t used) {
           start = stream_start + used;
           if (is_bound_to_be_too_large(size + piece.size(), start, file.size())) fail_too_large();
           spool->write(size, piece);
           size += piece.size();
           return true;
         });
  }
  return {spool, 0, size};
}

/// One entry, named like the file without its extension.
class Bzip2 final : public Archive {
 public:
  explicit Bzip2(const ArchiveFile& file) : Archive(unpack(file.bytes), "bzip2", Winner::first) {
    add(Path(file.name).stem(), bytes().size(), 0);
  }

 private:
  Packed locate(const Entry& /*entry*/) const override { return {bytes()}; }
};

}  // namespace

std::unique_ptr<Archive> read_bzip2(const ArchiveFile& file) {
  return std::make_unique<Bzip2>(file);
}

}  // namespace kiln::archives
