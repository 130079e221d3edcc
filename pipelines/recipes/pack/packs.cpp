#include "kiln/pipelines/recipes/pack/packs.hpp"

#include "kiln/core/text.hpp"
#include "kiln/formats/archives/archive_source.hpp"

namespace kiln::pack {

bool is_game_image(std::string_view extension) {
  return is_one_of(extension, "tga", "jpg", "jpeg", "png", "pcx", "bmp", "webp", "dds", "ktx",
                   "wal", "vtf", "mip", "crn");
}

void Pack::add(std::string name, Path file_path) {
  File& file = files.emplace_back(File{this, std::move(name), std::move(file_path)});
  file.extension = extension_of(file.name);
  const std::string folded = fold_case(file.name);
  // Engines look through a zip from its end, and through a PAK or WAD from its start.
  if (format == "zip" || !index.by_name.contains(folded)) index.by_name[folded] = &file;
  if (!is_game_image(file.extension)) return;
  // DarkPlaces keeps compressed copies in a tree of their own.
  const size_t start = file.extension == "dds" && folded.starts_with("dds/") ? 4 : 0;
  file.image_name = file.name.substr(start, file.name.rfind('.') - start);
  index.images[fold_case(file.image_name)].push_back(&file);
}

std::string stem_of(const Path& pack) {
  Path name = pack.has_filename() ? pack.filename() : pack.parent_path().filename();
  if (name.empty() || name == "." || name == "..") name = real_path(pack).filename();
  if (extension_of(name) == "bz2") name = name.stem();
  if (!disk().is_folder(pack) || is_one_of(extension_of(name), "pk3dir", "dpkdir")) {
    name = name.stem();
  }
  std::string stem = portable_name(name.string());
  stem.erase(0, stem.find_first_not_of('.'));
  return stem.empty() ? "pack" : stem;
}

std::string portable_name(std::string_view name) {
  std::string portable(name);
  for (char& letter : portable) {
    if (letter == '*') letter = '#';  // As Quake's engines spell a liquid's file.
    if (static_cast<unsigned char>(letter) < ' ' ||
        std::string_view("\"<>:?\\|}").find(letter) != std::string_view::npos) {
      letter = '_';
    }
  }
  return portable;
}

}  // namespace kiln::pack
