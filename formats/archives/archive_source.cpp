#include "kiln/formats/archives/archive_source.hpp"

#include <array>

#include "kiln/formats/archives/place.hpp"
#include "kiln/formats/bytes/content_hash.hpp"
#include "kiln/formats/files/disk.hpp"

namespace kiln {
namespace {

using archives::find_place;
using archives::Place;
using archives::Spelling;

/// For questions that have no way to say that an archive is broken.
std::optional<Place> find_sound_place(const Path& path, Spelling spelling = Spelling::exact) {
  try {
    return find_place(path, spelling);
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// The paths that lead through an archive.
class ArchiveSource final : public FileSource {
 public:
  std::optional<Bytes> read(const Path& path) const override {
    const std::optional<Place> place = find_place(path);
    return place ? std::optional(place->read()) : std::nullopt;
  }

  bool exists(const Path& path) const override { return find_sound_place(path).has_value(); }

  bool is_folder(const Path& path) const override {
    const std::optional<Place> place = find_sound_place(path);
    return place && place->entry == nullptr;
  }

  std::vector<Entry> list(const Path& folder) const override {
    const std::optional<Place> place = find_place(folder / "");
    return place ? place->archive->list(place->name) : std::vector<Entry>();
  }

  std::optional<Path> find_any_case(const Path& path) const override {
    const std::optional<Place> place = find_sound_place(path, Spelling::any_case);
    return place ? std::optional(place->path) : std::nullopt;
  }

  /// An entry's is made of its name, and of the stamps of the files that hold it.
  Stamp stamp(const std::string& path) const override {
    const std::vector<Path> files = holders(path);
    if (files.empty()) return no_stamp;
    Stamp stamp = hash_content(bytes_of(path.substr(files.front().native().size())))[0];
    for (const Path& file : files) {
      const std::array stamps{stamp, stamp_of(status_of(file.native()))};
      if (stamps[1] == no_stamp) return no_stamp;
      stamp = hash_content(bytes_of(stamps))[0] | 1;
    }
    return stamp;
  }

  std::vector<Path> holders(const Path& path) const override { return archives::holders_of(path); }
};

}  // namespace

const FileSource& disk() {
  static const ArchiveSource archives;
  static const Disk instance(archives);
  return instance;
}

}  // namespace kiln
