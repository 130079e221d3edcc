#include "kiln/formats/bytes/byte_reader.hpp"
#include "kiln/formats/models/gltf/source.hpp"
#include "kiln/formats/text/edited_json.hpp"

namespace kiln::importing {
namespace {

using gltf::GlbReader;

/// Empty for glTF 1.
std::optional<GlbReader> open_gltf(ByteView bytes, const Import& import) {
  const auto load = [&import](const std::string& uri) {
    std::optional<SideFile> buffer = read_uri(uri, import);
    if (!buffer) fail(ErrorKind::io, "its buffer '{}' is missing", uri);
    return std::move(buffer->bytes);
  };
  if (gltf::is_glb(bytes)) {
    if (ByteReader(bytes, "the GLB file").at<uint32_t>(4) == 1) return std::nullopt;
    return GlbReader(bytes, load);
  }
  Json root = concerning("it is no glTF", [&] { return parse_edited_json(bytes); });
  // Version 1 goes by names, not by indices.
  if (const Json* meshes = root.find("meshes"); meshes != nullptr && meshes->is_object()) {
    return std::nullopt;
  }
  return GlbReader::of_document(std::move(root), load);
}

void read_file_facts(GltfSource& source) {
  const Json& root = source.glb.root();
  scene::Scene& model = source.import.model;
  model.copyright = gltf::text_or(root.at("asset"), "copyright");
  model.asset_passthrough = source.passthrough_of(root.at("asset"));
  model.file_passthrough = source.passthrough_of(root);
  for (const Json& name : gltf::items_of(root, "extensionsRequired")) {
    model.required_extensions.push_back(name.string());
  }
  if (const Json* variants = gltf::find_path(root, {"extensions", "KHR_materials_variants"})) {
    for (const Json& variant : gltf::items_of(*variants, "variants")) {
      if (variant.find("extras") != nullptr)
        source.import.warn("the extras of its variants are left out");
      model.variants.push_back(name_of(variant));
    }
  }
}

}  // namespace

void GltfSource::count_numbers(uint64_t more) {
  constexpr uint64_t most = uint64_t{1} << 30;
  numbers += std::min(more, most + 1);
  if (numbers > most) {
    fail(ErrorKind::limit, "its meshes and clips come to more than 2^30 numbers");
  }
}

bool import_gltf(ByteView bytes, Import& import) {
  const std::optional<GlbReader> glb = open_gltf(bytes, import);
  if (!glb) return false;
  GltfSource source{*glb, import, survey_extensions(glb->root(), import)};
  read_file_facts(source);
  read_nodes(source);
  read_meshes(source);
  read_materials(source);
  read_clips(source);
  return true;
}

}  // namespace kiln::importing
