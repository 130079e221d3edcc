#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "kiln/formats/files/file_source.hpp"

namespace kiln {

/// XXH3, 128 bits.
using ContentHash = std::array<uint64_t, 2>;

ContentHash hash_content(ByteView bytes);

/// Everything that a job's result depends on, in the order first met.
struct ReadRecord {
  struct File {
    Path path;
    ContentHash hash{};
  };
  std::vector<File> files;
  std::vector<Path> misses;  ///< Looked for and not there; the result may change if one appears.
};

/// The one way in which a job reads files. It notes what it serves, for depfiles.
class FileReader {
 public:
  explicit FileReader(const FileSource& source = disk()) : source_(source) {}

  /// Throws an `io` error if the file is missing.
  Bytes read(const Path& path);

  /// For side files, which may be absent or spelt in another letter case.
  std::optional<Bytes> read_if_present(const Path& path);

  const ReadRecord& record() const { return record_; }

 private:
  std::optional<Bytes> read_and_note(const Path& path);

  const FileSource& source_;
  std::mutex mutex_;
  ReadRecord record_;
};

}  // namespace kiln
