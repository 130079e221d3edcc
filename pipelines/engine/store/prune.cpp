#include "kiln/pipelines/engine/store/prune.hpp"

#include <algorithm>
#include <chrono>
#include <unordered_map>

#include "kiln/core/text.hpp"
#include "kiln/pipelines/engine/store/entries_in_use.hpp"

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

std::string digits_of(const Path& path) {
  return path.parent_path().filename().native() + path.stem().native();
}

bool is_entry_name(const Path& path) {
  const std::string digits = digits_of(path);
  return digits.size() == 32 && digits.find_first_not_of("0123456789abcdef") == std::string::npos &&
         (!path.has_extension() || path.extension() == ".reads");
}

/// What a build that was killed was writing.
bool is_abandoned(const Path& path, fs::file_time_type written) {
  return path.filename().native().starts_with(".kiln-") && path.extension() == ".tmp" &&
         fs::file_time_type::clock::now() - written > std::chrono::hours(1);
}

/// Gives each file the date of the newest list that names it. The lists then go, since they would
/// claim that the cache still has what is about to be removed.
void take_dates_from_lists(const Cache& cache, std::vector<CachedFile>& files, bool may_change) {
  std::unordered_map<std::string, CachedFile*> by_digits;
  for (CachedFile& file : files) by_digits[digits_of(file.path)] = &file;
  std::error_code error;
  std::error_code ignored;
  for (fs::directory_iterator at(EntriesInUse::folder_of_lists(cache), error), end; at != end;
       at.increment(error)) {
    const fs::file_time_type used = at->last_write_time(ignored);
    const std::vector<Cache::Key> keys = EntriesInUse::read_list(at->path());
    for (const Cache::Key& key : keys) {
      const auto found = by_digits.find(hex_of(key));
      if (found == by_digits.end() || found->second->used >= used) continue;
      found->second->used = used;
      std::error_code is_anothers;  // Only a file's owner may choose its date.
      if (may_change) fs::last_write_time(found->second->path, used, is_anothers);
      if (is_anothers) cache.touch(key);
    }
    if (may_change && !keys.empty()) fs::remove(at->path(), ignored);
  }
}

}  // namespace

Pruned prune(const Cache& cache, uint64_t bytes, bool may_remove) {
  Pruned pruned;
  size_t refused = 0;
  std::string first_refusal;
  const auto remove = [&](const CachedFile& file) {
    std::error_code error;
    if (may_remove) fs::remove(file.path, error);
    if (error && refused++ == 0) first_refusal = fmt::format("{}: {}", file.path, error.message());
    pruned.files_removed += error ? 0 : 1;
    pruned.bytes_removed += error ? 0 : file.size;
    return !error;
  };
  std::vector<CachedFile> files;
  constexpr auto options = fs::directory_options::skip_permission_denied;
  std::error_code error;
  for (fs::recursive_directory_iterator at(cache.root(), options, error), end; at != end;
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
  take_dates_from_lists(cache, files, may_remove);
  std::ranges::sort(files);
  for (const CachedFile& file : files) {
    if (pruned.bytes_left <= bytes) break;
    if (remove(file)) pruned.bytes_left -= file.size;
  }
  if (refused > 0) {
    pruned.warnings.push_back(fmt::format(
        "{} of the cache cannot be removed, such as {}; all who share it need umask 002",
        counted(refused, "file"), first_refusal));
  }
  return pruned;
}

}  // namespace kiln
