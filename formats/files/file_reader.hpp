#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "kiln/formats/bytes/content_hash.hpp"
#include "kiln/formats/files/file_source.hpp"

namespace kiln {

/// Everything that a job's result depends on, in the order first met.
struct ReadRecord {
  struct File {
    Path path;
    ContentHash hash{};
    Stamp stamp = no_stamp;
  };
  std::vector<File> files;
  /// Folders that were listed, and files of which only a part was read. They have no hash.
  std::vector<File> listings;
  std::vector<Path> misses;  ///< Looked for and not there; the result may change if one appears.
  /// Of files and misses, those that a file names by an absolute path, and that stay put when the
  /// project moves.
  std::vector<Path> fixed;
};

/// The one way in which a job reads files. It notes what it serves, for the cache and depfiles.
class FileReader {
 public:
  explicit FileReader(const FileSource& source) : source_(source) {}

  /// Throws an `io` error if the file is missing, or differs from what was served for it before.
  Bytes read(const Path& path);

  /// For side files, which may be absent or spelt in another letter case.
  std::optional<Bytes> read_if_present(const Path& path);

  /// The same, for a path that stands in a file in `folder`.
  std::optional<Bytes> read_reference(const Path& folder, const Path& reference);

  /// As the source's.
  std::vector<FileSource::Entry> list(const Path& folder);
  bool exists(const Path& path);
  bool is_folder(const Path& path);

  /// For a file of which the caller is about to read a part by other means, such as the directory
  /// of an archive.
  void note_listing(const Path& path);

  /// From now on the file counts as missing, whatever lies there.
  void hide(const Path& path) { hidden_.insert(path.native()); }
  bool is_hidden(const Path& path) const { return hidden_.contains(path.native()); }

  /// What the record would say of the file, without noting it. Empty if it cannot be read. Unless
  /// much has been kept already, the bytes are kept for the first `read`.
  std::optional<ReadRecord::File> peek(const Path& path);

  const FileSource& source() const { return source_; }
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
  std::unordered_set<std::string> listed_;
  std::unordered_set<std::string> hidden_;
  std::unordered_map<std::string, Loaded> peeked_;
  size_t peeked_bytes_ = 0;
};

}  // namespace kiln
