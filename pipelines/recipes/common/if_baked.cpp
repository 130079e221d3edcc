#include "kiln/pipelines/recipes/common/if_baked.hpp"

namespace kiln {

const Option<Path> if_baked_option =
    input_option("if-baked", "An image that materials are to name only if it exists.")
        .repeated("FILE");

void make_needs_of_if_baked(Job& job) {
  const std::vector<Path> given = job.options.all(if_baked_option);
  std::set<Path> on_disk(given.begin(), given.end());
  const std::set<Path> all = on_disk;
  for (Need& need : job.needs) {
    need.is_optional = need.is_optional || all.contains(need.path);
    on_disk.erase(need.path);
  }
  job.options.unset(if_baked_option);
  for (const Path& path : on_disk) job.options.set(if_baked_option, path.native());
}

std::set<Path> find_unbaked(Bake& bake) {
  std::vector<Path> paths = bake.options.all(if_baked_option);
  for (const Need& need : bake.job.needs) {
    if (need.is_optional) paths.push_back(need.path);
  }
  std::set<Path> unbaked;
  for (const Path& path : paths) {
    // Only what is read counts for the cache.
    if (!bake.files.read_if_present(path)) unbaked.insert(path);
  }
  return unbaked;
}

}  // namespace kiln
