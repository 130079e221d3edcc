#include "kiln/tests/support/packs.hpp"

#include <algorithm>

#include "kiln/core/convert.hpp"
#include "kiln/formats/archives/archive_paths.hpp"
#include "kiln/formats/archives/archive_source.hpp"
#include "kiln/formats/files/file_reader.hpp"
#include "kiln/tests/support/images.hpp"

namespace kiln::test {

Bytes gray_file(int value) {
  return encode(Texture(solid_image(8, 8, {Channels::gray}, {value / 255.0})), {Container::tga});
}

Bytes text_file(std::string_view text) { return {text.begin(), text.end()}; }

Names visible_files(const Sandbox& box, const Path& folder) {
  Names names = box.files(folder);
  std::erase_if(names, [](const std::string& name) { return name.starts_with('.'); });
  return names;
}

Names entries_of(const Sandbox& box, const Path& archive) {
  const ArchiveListing listing = list_archive(box / archive).value_or(ArchiveListing());
  Names names;
  for (const ArchiveEntry& entry : listing.entries) names.push_back(entry.name);
  std::ranges::sort(names);
  return names;
}

std::vector<int> color_of(const Sandbox& box, const Path& file) {
  const Image image = decode_texture(FileReader(disk()).read(box / file)).texture.base();
  return texel_of(convert(image, image.layout().with(Channels::rgba).with(Sample::u8)), 0, 0);
}

Json material_in(const Sandbox& box, const Path& folder, std::string_view name) {
  const Json index = Json::parse(box.text(folder / "materials.json"));
  for (const Json& map : index.at("maps").array()) {
    for (const Json& material : map.at("materials").array()) {
      if (material.at("name") == Json(name)) return material;
    }
  }
  fail(ErrorKind::internal, "no map has the material {}", name);
}

Json decision_on(const Outcome& outcome, std::string_view ending) {
  const Json report = Json::parse(outcome.out);
  for (const Json& texture : report.at("pack").at("textures").array()) {
    if (texture.at("file").string().ends_with(ending)) return texture;
  }
  fail(ErrorKind::internal, "the report says nothing about {}", ending);
}

}  // namespace kiln::test
