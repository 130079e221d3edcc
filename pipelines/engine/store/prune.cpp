#include "kiln/pipelines/engine/store/prune.hpp"

#include <algorithm>
#include <chrono>

namespace kiln {
namespace {

namespace fs = std::filesystem;

struct CachedFile {
  fs::file_time_type used;
  bool is_list = false;  ///< Of two as old, a list of look-ups outlasts its entry.
  uint64_t size = 0;
  std::string path;

  auto operator<=>(const CachedFile&) const = default;
};

bool is_entry_name(const Path& path) {
  const std::string digits = path.parent_path().filename().native() + path.stem().native();
  return digits.size() == 32 && digits.find_first_not_of("0123456789abcdef") == std::string::npos &&
         (!path.has_extension() || path.extension() == ".reads");
}

/// What a build that was killed was writing.
bool is_abandoned(const Path& path, fs::file_time_type written) {
  return path.filename().native().starts_with(".kiln-") && path.extension() == ".tmp" &&
         fs::file_time_type::clock::now() - written > std::chrono::hours(1);
}

}  // namespace

Pruned prune(const Cache& cache, uint64_t bytes, bool may_remove) {
  Pruned pruned;
  const auto remove = [&](const CachedFile& file) {
    std::error_code error;
    if (may_remove) fs::remove(file.path, error);
    if (error) fail(ErrorKind::io, "{}: cannot be removed: {}", file.path, error.message());
    ++pruned.files_removed;
    pruned.bytes_removed += file.size;
  };
  std::vector<CachedFile> files;
  std::error_code error;
  for (fs::recursive_directory_iterator at(cache.root(), error), end; at != end;
       at.increment(error)) {
    std::error_code gone;
    if (!at->is_regular_file(gone)) continue;
    const CachedFile file{at->last_write_time(gone), at->path().has_extension(),
                          at->file_size(gone), at->path()};
    if (gone) continue;
    if (is_abandoned(at->path(), file.used)) remove(file);
    if (!is_entry_name(at->path())) continue;
    files.push_back(file);
    pruned.bytes_left += file.size;
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    fail(ErrorKind::io, "{}: cannot be listed: {}", cache.root().string(), error.message());
  }
  std::ranges::sort(files);
  for (const CachedFile& file : files) {
    if (pruned.bytes_left <= bytes) break;
    remove(file);
    pruned.bytes_left -= file.size;
  }
  return pruned;
}

}  // namespace kiln
