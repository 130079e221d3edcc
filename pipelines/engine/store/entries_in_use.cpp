#include "kiln/pipelines/engine/store/entries_in_use.hpp"

#include <algorithm>

#include "kiln/formats/bytes/wire.hpp"

namespace kiln {

EntriesInUse::EntriesInUse(const Path& cache_folder, const Project& project)
    : cache_(cache_folder) {
  if (!project.is_whole) return;
  list_ = folder_of_lists(cache_) / short_hash(real_path(own_prefix(project)).native());
  listed_ = read_list(list_);
}

std::vector<Cache::Key> EntriesInUse::read_list(const Path& list) {
  const std::optional<Bytes> bytes = wire::unseal(Descriptor(list));
  return bytes ? wire::decode<std::vector<Cache::Key>>(*bytes) : std::vector<Cache::Key>();
}

bool EntriesInUse::use(std::span<const Cache::Key> files) {
  const bool has_all = std::ranges::all_of(files, [&](const Cache::Key& file) {
    return std::ranges::binary_search(listed_, file) || cache_.touch(file);
  });
  if (has_all) used_.insert(used_.end(), files.begin(), files.end());
  return has_all;
}

void EntriesInUse::save() {
  if (list_.empty()) return;
  std::ranges::sort(used_);
  if (used_ == listed_ && (used_.empty() || touch_file(list_))) return;
  for (const Cache::Key& file : listed_) {
    if (!std::ranges::binary_search(used_, file)) cache_.touch(file);  // It was in use until now.
  }
  try {
    write_file(list_, wire::seal(wire::encode(used_)));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a cache may be read-only.
  }
}

}  // namespace kiln
