#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "kiln/formats/files/content_hash.hpp"
#include "kiln/formats/files/file_source.hpp"
#include "kiln/formats/files/stamp.hpp"

namespace kiln {

/// Everything that a job's result depends on, in the order first met.
struct ReadRecord {
  struct File {
    Path path;
    ContentHash hash{};
    Stamp stamp = no_stamp;
  };
  std::vector<File> files;
  std::vector<Path> misses;  ///< Looked for and not there; the result may change if one appears.
  /// Of both, those that a file names by an absolute path, and that stay put when the project
  /// moves.
  std::vector<Path> fixed;
};

/// The one way in which a job reads files. It notes what it serves, for the cache and depfiles.
class FileReader {
 public:
  explicit FileReader(const FileSource& source = disk()) : source_(source) {}

  /// Throws an `io` error if the file is missing, or differs from what was served for it before.
  Bytes read(const Path& path);

  /// For side files, which may be absent or spelt in another letter case.
  std::optional<Bytes> read_if_present(const Path& path);

  /// The same, for a path that stands in a file in `folder`.
  std::optional<Bytes> read_reference(const Path& folder, const Path& reference);

  /// What the record would say of the file, without noting it. Empty if it cannot be read. Unless
  /// much has been kept already, the bytes are kept for the first `read`.
  std::optional<ReadRecord::File> peek(const Path& path);

  const ReadRecord& record() const { return record_; }

 private:
  struct Loaded {
    ReadRecord::File file;
    std::optional<Bytes> bytes;
  };

  Loaded load(const Path& path);
  std::optional<Bytes> read_and_note(const Path& path);

  const FileSource& source_;
  std::mutex mutex_;
  ReadRecord record_;
  std::unordered_map<std::string, std::optional<ContentHash>> served_;
  std::unordered_map<std::string, Loaded> peeked_;
  size_t peeked_bytes_ = 0;
};

}  // namespace kiln
