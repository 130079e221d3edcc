#pragma once

#include <set>
#include <string>
#include <string_view>

#include "kiln/formats/archives/region.hpp"
#include "kiln/formats/bytes/byte_sink.hpp"

namespace kiln {

/// Writes a zip that old engines read: stored or deflated, without zip64. It holds no dates, so the
/// same entries in the same order give the same bytes.
class ZipWriter {
 public:
  explicit ZipWriter(ByteSink& sink) : sink_(sink), start_(sink.size()) {}

  /// `name` is UTF-8, with forward slashes. Throws for a name that was added before, and a `limit`
  /// error beyond 65,534 entries or 4 GiB.
  void add(std::string_view name, ByteView bytes);
  /// Writes the directory, without which it is no zip.
  void finish(std::string_view comment = "");

  /// Whether all of a file's entries came from here. Other writers date theirs, or mark only some
  /// names as UTF-8.
  static bool wrote(const archives::Region& file);

 private:
  uint32_t offset_with_room_for(uint64_t count) const;

  ByteSink& sink_;
  uint64_t start_;
  MemorySink directory_;
  std::set<std::string, std::less<>> names_;
};

}  // namespace kiln
