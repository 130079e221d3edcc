#include "kiln/pipelines/engine/store/witnesses.hpp"

#include <set>

namespace kiln {

std::vector<Witness> find_witnesses(const ReadRecord& reads, Probe& probe) {
  const FileSource& source = probe.source();
  std::vector<Witness> witnesses;
  std::set<std::string> seen;
  const auto add = [&](const Path& path) {
    std::vector<Path> files = source.holders(path);
    if (files.empty()) files = {path};
    for (const Path& file : files) {
      if (seen.insert(file).second) witnesses.push_back({file, source.stamp(file.native())});
    }
  };
  // These stamps are of now, so each fact is checked again after its witnesses are taken.
  bool holds = true;
  std::vector<Path> found;
  for (const std::vector<ReadRecord::File>* files : {&reads.files, &reads.listings}) {
    for (const ReadRecord::File& file : *files) {
      add(found.emplace_back(file.path));
      holds = holds && source.still_has(file.path.native(), file.stamp);
    }
  }
  for (const Path& path : reads.misses) {
    Path above = path;
    for (; above.has_relative_path() && !source.exists(above); above = above.parent_path()) {
      if (const std::optional<Path> spelt = source.find_any_case(above)) add(*spelt);
      holds = holds && !source.is_link(above);  // What it leads to may appear anywhere.
    }
    add(above);
    holds = holds && probe.is_still_missing(path, found);
  }
  return holds ? witnesses : std::vector<Witness>(1);
}

}  // namespace kiln
