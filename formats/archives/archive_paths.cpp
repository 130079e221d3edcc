#include "kiln/formats/archives/archive_paths.hpp"

#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/formats/archives/place.hpp"

namespace kiln {

std::optional<ArchiveListing> list_archive(const Path& path) {
  const std::optional<archives::Place> root = archives::find_place(path / "");
  if (!root || !root->name.empty()) {
    if (!disk().exists(path)) fail(ErrorKind::io, "{}: no such file", path.string());
    return std::nullopt;
  }
  ArchiveListing listing = root->archive->listing();
  const Path file = root->path.parent_path();
  const std::optional<archives::Place> nested = archives::find_place(file);
  std::error_code ignored;
  listing.bytes = nested ? nested->entry->size : std::filesystem::file_size(file, ignored);
  return listing;
}

std::optional<Bytes> read_start(const Path& path, size_t count) {
  if (const std::optional<archives::Place> place = archives::find_place(path)) {
    return place->read(count);
  }
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(path, error);
  if (error) return disk().read(path);  // It knows what to say.
  return concerning(path.native(),
                    [&] { return archives::Region::of_file(path, size).read_up_to(0, count); });
}

}  // namespace kiln
