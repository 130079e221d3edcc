#include "kiln/formats/models/read_model.hpp"

#include "kiln/core/text.hpp"
#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/gltf/glb.hpp"
#include "kiln/formats/models/fbx/fbx.hpp"
#include "kiln/formats/models/mdl/import_mdl.hpp"
#include "kiln/formats/models/mdl/studio_model.hpp"
#include "kiln/formats/models/obj/import_obj.hpp"
#include "kiln/formats/models/tidy.hpp"
#include "kiln/formats/text/text_file.hpp"

namespace kiln {
namespace {

using importing::Import;

constexpr auto extensions = std::to_array<std::string_view>(
    {"glb",   "gltf", "vrm",  "fbx", "dae", "obj", "md5mesh", "x",   "3ds", "ply", "stl", "iqm",
     "blend", "lwo",  "ms3d", "md2", "md3", "smd", "b3d",     "off", "ac",  "ase", "3mf", "pmx"});

void warn_of_iqm_losses(ByteView bytes, Import& import) {
  const ByteReader header(bytes, "the IQM file");
  const auto joints = header.at<uint32_t>(68);
  const auto clips = header.at<uint32_t>(84);
  if (header.at<uint32_t>(36) == 0) fail(ErrorKind::invalid, "it holds no mesh");
  if (joints + clips == 0) return;
  import.warn(
      fmt::format("its skeleton ({}) and {} are lost, as Assimp reads neither from IQM; convert it "
                  "to glTF to keep them",
                  counted(joints, "joint"), counted(clips, "clip")));
}

/// Assimp 5.2 refuses Collada in which a colour's numbers start after a space.
std::string without_leading_spaces(std::string_view xml) {
  std::string tight;
  tight.reserve(xml.size());
  for (const char letter : xml) {
    const bool is_space = letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
    if (!is_space || !tight.ends_with('>')) tight += letter;
  }
  return tight;
}

void import_any(ByteView bytes, Import& import) {
  const std::string extension = extension_of(import.path);
  if (bytes.empty()) fail(ErrorKind::invalid, "the file is empty");
  if (gltf::is_glb(bytes) || extension == "gltf" || extension == "glb") {
    if (!import_gltf(bytes, import)) import_with_assimp(bytes, import.path, import);
    return;
  }
  if (extension == "fbx" || importing::is_fbx(bytes)) return import_fbx(bytes, import);
  if (extension == "obj") return import_obj(bytes, import);
  if (studio::is_source_model(bytes)) return import_mdl(bytes, import);
  const bool has_bom = has_magic(bytes, "\xFF\xFE") || has_magic(bytes, "\xFE\xFF") ||
                       has_magic(bytes, "\xEF\xBB\xBF");
  if (extension == "dae" || has_bom) {
    const std::string text = decode_text(bytes);
    return import_with_assimp(bytes_of(extension == "dae" ? without_leading_spaces(text) : text),
                              import.path, import);
  }
  if (has_magic(bytes, "INTERQUAKEMODEL")) warn_of_iqm_losses(bytes, import);
  import_with_assimp(bytes, import.path, import);
  const std::string_view header = text_of(bytes).substr(0, text_of(bytes).find("end_header"));
  if (header.starts_with("ply") && header.find("element tristrips") != std::string_view::npos &&
      import.model.triangle_count() <= 1) {
    fail(ErrorKind::unsupported,
         "this Assimp cannot read triangle strips in PLY; save it with plain faces");
  }
}

}  // namespace

ImportedModel read_model(ByteView bytes, const Path& path, FileReader& files, Textures textures) {
  Import import;
  import.textures = textures;
  import.path = path;
  import.files = &files;
  import_any(bytes, import);
  tidy(import);
  if (import.model.meshes.empty() && import.model.clips.empty()) {
    fail(ErrorKind::invalid, "it holds no mesh{}",
         import.repairs.degenerate_triangles > 0 ? ": all its triangles are degenerate"
                                                 : " of triangles");
  }
  return std::move(static_cast<ImportedModel&>(import));
}

std::span<const std::string_view> model_extensions() { return extensions; }

}  // namespace kiln
