#pragma once

#include "kiln/pipelines/engine/store/cache.hpp"

namespace kiln {

/// Tells the cache which of its files a build has needed without reading them. Dating each would
/// take as long as the rest of an idle build, so a whole project keeps a list of them in the cache,
/// and dates only that. Pruning hands the lists' dates on to the files, and removes the lists.
class EntriesInUse {
 public:
  EntriesInUse(const Path& cache_folder, const Project& project);

  /// False if the cache has lost one of them.
  bool use(std::span<const Cache::Key> files);
  void save();

  static Path folder_of_lists(const Cache& cache) { return cache.root() / "in-use"; }
  /// Sorted. Empty for a list that is damaged.
  static std::vector<Cache::Key> read_list(const Path& list);

 private:
  Cache cache_;
  Path list_;  ///< Empty unless the project is whole.
  std::vector<Cache::Key> listed_;
  std::vector<Cache::Key> used_;
};

}  // namespace kiln
