#pragma once

#include <mutex>
#include <unordered_map>

#include "kiln/formats/files/file_source.hpp"

namespace kiln {

/// The operating system's files. A path that takes one of them for a folder is handed on to
/// `archives`, so other paths cost no more for them.
class Disk final : public FileSource {
 public:
  explicit Disk(const FileSource& archives) : archives_(archives) {}

  std::optional<Bytes> read(const Path& path) const override;
  bool exists(const Path& path) const override;
  bool is_folder(const Path& path) const override;
  std::vector<Entry> list(const Path& folder) const override;
  std::optional<Path> find_any_case(const Path& path) const override;
  Stamp stamp(const std::string& path) const override;
  std::vector<Path> holders(const Path& path) const override;
  bool is_link(const Path& path) const override;
  std::vector<std::string> links_in(const Path& folder) const override;
  Path real(const Path& path) const override { return real_path(path); }

 private:
  /// A folder's names by their plain spelling, kept while it keeps its stamp. Without them, each
  /// map of a folder would list all the others to look for its side files.
  struct Spellings {
    Stamp stamp = no_stamp;
    std::unordered_map<std::string, std::string> names;
  };

  std::optional<Path> find_in_folder(const Path& folder, const Path& name) const;

  const FileSource& archives_;
  mutable std::mutex mutex_;
  mutable std::unordered_map<std::string, Spellings> spellings_;
};

}  // namespace kiln
