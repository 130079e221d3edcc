#pragma once

#include <map>

#include "kiln/formats/files/file_source.hpp"

namespace kiln::test {

/// Files in memory. Each write gives a new stamp to the file, and to its folder if the file is new.
class MemoryDisk final : public FileSource {
 public:
  void write(const Path& path, std::string text);
  std::string text(const Path& path) const { return files_.at(path); }

  std::optional<Bytes> read(const Path& path) const override;
  bool exists(const Path& path) const override { return stamps_.contains(tidy_path(path)); }
  bool is_folder(const Path& path) const override { return exists(path) && !files_.contains(path); }
  std::vector<Entry> list(const Path& folder) const override;
  Stamp stamp(const std::string& path) const override;

 private:
  std::map<Path, std::string> files_;
  std::map<Path, Stamp> stamps_{{".", 1}};
  Stamp clock_ = 1;
};

}  // namespace kiln::test
