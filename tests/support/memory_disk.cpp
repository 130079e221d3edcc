#include "kiln/tests/support/memory_disk.hpp"

namespace kiln::test {

void MemoryDisk::write(const Path& path, std::string text) {
  files_[path] = std::move(text);
  for (Path at = path;; at = tidy_path(at.parent_path())) {
    const bool is_new = !stamps_.contains(at);
    stamps_[at] = ++clock_;
    if (!is_new) break;
  }
}

std::optional<Bytes> MemoryDisk::read(const Path& path) const {
  const auto file = files_.find(path);
  if (file == files_.end()) return std::nullopt;
  return Bytes(file->second.begin(), file->second.end());
}

std::vector<FileSource::Entry> MemoryDisk::list(const Path& folder) const {
  std::vector<Entry> entries;
  for (const auto& [path, stamp] : stamps_) {
    if (path != "." && tidy_path(path.parent_path()) == tidy_path(folder)) {
      entries.push_back({path.filename(), is_folder(path)});
    }
  }
  return entries;
}

Stamp MemoryDisk::stamp(const std::string& path) const {
  const auto found = stamps_.find(tidy_path(path));
  return found == stamps_.end() ? no_stamp : found->second;
}

}  // namespace kiln::test
