#include "kiln/formats/models/import.hpp"

#include "kiln/core/text.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/os/load_module.hpp"
#include "kiln/formats/textures/read_texture.hpp"
#include "kiln/formats/textures/write_texture.hpp"

namespace kiln::importing {
namespace {

/// From the model's folder.
std::vector<Path> places_for(std::string name, const Path& folder) {
  std::ranges::replace(name, '\\', '/');
  // Exporters write paths of the artist's machine, and the file is then put beside the model.
  const Path bare = Path(name).filename();
  std::vector<Path> places;
  for (const Path& place : {folder / name, folder / bare, Path(name), bare}) {
    if (!bare.empty() && std::ranges::count(places, place) == 0) places.push_back(place);
  }
  return places;
}

}  // namespace

void Import::warn(std::string text) {
  if (std::ranges::count(warnings, text) == 0) warnings.push_back(std::move(text));
}

std::optional<SideFile> Import::side_file(std::string name, const Path& folder) const {
  for (const Path& place : places_for(std::move(name), folder)) {
    if (std::optional<Bytes> bytes = files->read_reference(path.parent_path(), place)) {
      return SideFile{std::move(*bytes), place};
    }
  }
  return std::nullopt;
}

std::optional<uint32_t> Import::add_picture(const std::string& name, Bytes bytes,
                                            std::string source) {
  if (plain_mime_type(bytes).empty()) {
    try {
      bytes = png_of(std::move(decode_texture(bytes, {extension_of(name)}).texture.base()));
    } catch (const Error& error) {
      warn(fmt::format("its texture '{}' is left out: {}", name, error.what()));
      return std::nullopt;
    }
  }
  return model.add_picture(
      {name, std::string(plain_mime_type(bytes)), std::move(bytes), std::move(source)});
}

std::optional<uint32_t> Import::load_picture(const std::string& name, const Path& folder) {
  if (std::optional<SideFile> file = side_file(name, folder)) {
    return add_picture(name.substr(name.find_last_of("/\\") + 1), std::move(file->bytes),
                       file->path);
  }
  warn_of_missing(name, folder);
  return std::nullopt;
}

void Import::warn_of_missing(const std::string& name, const Path& folder) {
  std::vector<std::string> tried;
  for (const Path& place : places_for(name, folder)) {
    tried.push_back(fmt::format("'{}'", tidy_path(path.parent_path() / place).string()));
  }
  warn(fmt::format("its texture '{}' is missing{}{}", name, tried.empty() ? "" : "; tried ",
                   list_in_words(tried, "and")));
}

scene::Transform Import::transform_of(const glm::dmat4& matrix) {
  if (scene::has_shear(matrix)) warn("a node's shear is lost, as glTF has none");
  return scene::decompose(matrix);
}

std::string_view plain_mime_type(ByteView file) {
  if (has_magic(file, "\xFF\xD8\xFF")) return "image/jpeg";
  return has_magic(file, "\x89PNG") ? "image/png" : "";
}

void store_weights(scene::SkinBlend& blend, scene::PointRow row, scene::Mesh& part, uint32_t node,
                   scene::Repairs& repairs) {
  if (blend.size() == 0) {
    ++repairs.unweighted_points;
    const auto own = std::ranges::find(part.joints, node, &scene::Joint::node);
    blend.add(own - part.joints.begin(), 1);
    if (own == part.joints.end()) part.joints.push_back({node});
  }
  repairs.unnormalized_weights += std::abs(blend.sum() - 1) > 1e-3 ? 1 : 0;
  blend.flush(row, part.points.format());
}

Bytes png_of(Image image) {
  MemorySink sink;
  write_texture(Texture(std::move(image)), {Container::png}, sink);
  return std::move(sink).take();
}

void import_with_assimp(ByteView bytes, const Path& name, Import& import) {
  static const void* const importer = load_module("assimp", "kiln_assimp_importer", "Assimp");
  (*static_cast<const AssimpImporter*>(importer))(bytes, name, import);
}

}  // namespace kiln::importing
