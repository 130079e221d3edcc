#include "kiln/formats/models/import.hpp"

#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/os/load_module.hpp"
#include "kiln/formats/textures/read_texture.hpp"
#include "kiln/formats/textures/write_texture.hpp"

namespace kiln::importing {

void Import::warn(std::string text) {
  if (std::ranges::count(warnings, text) == 0) warnings.push_back(std::move(text));
}

std::optional<Bytes> Import::side_file(std::string name) const {
  std::ranges::replace(name, '\\', '/');
  if (Path(name).filename().empty()) return std::nullopt;
  std::optional<Bytes> bytes = files->read_reference(path.parent_path(), name);
  // Exporters write paths of the artist's machine, and the file is then put beside the model.
  return bytes ? bytes : files->read_reference(path.parent_path(), Path(name).filename());
}

std::optional<uint32_t> Import::add_picture(const std::string& name, Bytes bytes) {
  const bool is_jpeg = has_magic(bytes, "\xFF\xD8\xFF");
  if (!is_jpeg && !has_magic(bytes, "\x89PNG")) {
    try {
      bytes = png_of(std::move(decode_texture(bytes, {extension_of(name)}).texture.base()));
    } catch (const Error& error) {
      warn(fmt::format("its texture '{}' is left out: {}", name, error.what()));
      return std::nullopt;
    }
  }
  const auto same = std::ranges::find(model.pictures, bytes, &scene::Picture::bytes);
  if (same != model.pictures.end()) return same - model.pictures.begin();
  model.pictures.push_back({name, is_jpeg ? "image/jpeg" : "image/png", std::move(bytes)});
  return model.pictures.size() - 1;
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
