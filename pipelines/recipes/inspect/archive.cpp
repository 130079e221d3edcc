#include <map>

#include "kiln/pipelines/recipes/inspect/inspectors.hpp"

namespace kiln {

void inspect_archive(Bake& bake, const ArchiveListing& listing) {
  bake.warn(bake.input(), listing.warnings);
  uint64_t unpacked = 0;
  std::map<std::string, size_t> extensions;
  for (const ArchiveEntry& entry : listing.entries) {
    unpacked += entry.size;
    ++extensions[extension_of(entry.name)];
  }
  Json& stats = bake.stats;
  stats = Json::Object{{"kind", "archive"},
                       {"format", listing.format},
                       {"files", listing.entries.size()},
                       {"unpacked_bytes", unpacked},
                       {"extensions", Json::Object()}};
  for (const auto& [extension, count] : extensions) {
    stats["extensions"][extension.empty() ? "(none)" : extension] = count;
  }
  stats["bytes"] = listing.bytes;
  if (bake.options.has(preview_option)) {
    fail(ErrorKind::unsupported, "an archive has no preview; name a file in it, as in '{}'",
         (bake.input() / (listing.entries.empty() ? "a.png" : listing.entries[0].name)).string());
  }
}

}  // namespace kiln
