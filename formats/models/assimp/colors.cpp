#include <assimp/scene.h>

#include "kiln/core/srgb.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/models/assimp/convert.hpp"

namespace kiln::importing {
namespace {

/// The type in the header's "property TYPE red". Empty if it has no colours.
std::string ply_color_type(std::string_view file) {
  std::string header(file.substr(0, file.find("end_header")));
  std::ranges::replace_if(
      header, [](char letter) { return letter == '\t' || letter == '\r' || letter == '\n'; }, ' ');
  std::vector<std::string_view> words = split(header, ' ');
  std::erase(words, std::string_view());
  for (size_t i = 2; i < words.size(); ++i) {
    if (words[i - 2] == "property" && is_one_of(words[i], "red", "r", "diffuse_red")) {
      return std::string(words[i - 1]);
    }
  }
  return {};
}

/// Whether the file stores its colours as whole numbers, which Assimp has scaled to 0..1.
bool has_integer_colors(ByteView bytes, std::string_view extension, Import& import) {
  if (extension != "ply") return is_one_of(extension, "stl", "iqm", "3mf", "blend", "dxf", "m3d");
  const std::string type = ply_color_type(text_of(bytes));
  if (is_one_of(type, "uchar", "uint8", "ushort", "uint16")) return true;
  if (!is_one_of(type, "", "float", "float32", "double", "float64")) {
    import.warn(
        fmt::format("Assimp may misread its vertex colours of type {}; save them as uchar", type));
  }
  return false;
}

}  // namespace

void decode_vertex_colors(const aiScene& scene, ByteView bytes, Import& import) {
  std::vector<std::span<aiColor4D>> sets;
  for (const aiMesh* mesh : std::span(scene.mMeshes, scene.mNumMeshes)) {
    for (aiColor4D* colors : mesh->mColors) {
      if (colors != nullptr) sets.emplace_back(colors, mesh->mNumVertices);
    }
  }
  if (sets.empty()) return;
  // Text formats have bytes and floats under one name, and Assimp passes both on as they are.
  const std::string extension = extension_of(import.path);
  const auto is_byte = [](const aiColor4D& color) {
    return std::max({color.r, color.g, color.b}) > 2;
  };
  const bool has_bytes =
      is_one_of(extension, "off", "ply") &&
      std::ranges::any_of(sets, [&](auto set) { return std::ranges::any_of(set, is_byte); });
  if (!has_integer_colors(bytes, extension, import) && !has_bytes) return;
  const float full = has_bytes ? 255 : 1;
  for (const std::span<aiColor4D> set : sets) {
    for (aiColor4D& color : set) {
      for (int c = 0; c < 3; ++c) color[c] = static_cast<float>(srgb_to_linear(color[c] / full));
      if (color.a > 1) color.a /= full;
    }
  }
}

}  // namespace kiln::importing
