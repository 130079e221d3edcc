#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <map>

#include "kiln/core/text.hpp"
#include "kiln/formats/models/assimp/convert.hpp"
#include "kiln/formats/text/encodings.hpp"

namespace kiln::importing {
namespace {

using scene::none;

/// Serves the main file from memory, and all others through the job's reader. Assimp is told no
/// folder, so none can get into a name.
class Files final : public Assimp::IOSystem {
 public:
  Files(ByteView bytes, std::string name, const Import& import)
      : bytes_(bytes), name_(std::move(name)), import_(import) {}

  bool Exists(const char* name) const override { return find(name).has_value(); }
  char getOsSeparator() const override { return '/'; }
  void Close(Assimp::IOStream* stream) override { delete stream; }
  Assimp::IOStream* Open(const char* name, const char* mode) override {
    const std::optional<ByteView> bytes = mode[0] == 'r' ? find(name) : std::nullopt;
    return bytes ? new Assimp::MemoryIOStream(bytes->data(), bytes->size()) : nullptr;
  }

 private:
  std::optional<ByteView> find(const std::string& name) const {
    if (name == name_) return bytes_;
    const auto [entry, is_new] = side_files_.try_emplace(name);
    if (is_new) entry->second = import_.side_file(name);
    return entry->second ? std::optional(ByteView(entry->second->bytes)) : std::nullopt;
  }

  ByteView bytes_;
  std::string name_;
  const Import& import_;
  mutable std::map<std::string, std::optional<SideFile>> side_files_;
};

void check_faces(const aiScene& scene) {
  for (const aiMesh* each : std::span(scene.mMeshes, scene.mNumMeshes)) {
    for (const aiFace& face : std::span(each->mFaces, each->mNumFaces)) {
      for (const unsigned index : std::span(face.mIndices, face.mNumIndices)) {
        if (index < each->mNumVertices && each->HasPositions()) continue;
        fail(ErrorKind::invalid, "mesh '{}' has a face with vertex {}, but only {} vertices",
             name_of(each->mName), index, each->mNumVertices);
      }
    }
  }
}

/// For an MD5 clip, Assimp makes up a mesh that shows the bones, even when told not to.
bool has_made_up_mesh(const aiScene& scene) {
  return scene.mNumMeshes == 1 && scene.mNumMaterials == 1 &&
         scene.mMaterials[0]->GetName() == aiString("SkeletonMaterial");
}

/// Returns Assimp's meshes for each of the model's. All that one node shows are one part.
std::vector<std::vector<unsigned>> convert_nodes(const aiScene& scene, Import& import) {
  std::vector<std::vector<unsigned>> parts;
  std::map<std::vector<unsigned>, uint32_t> known;
  std::vector<std::pair<const aiNode*, uint32_t>> waiting{{scene.mRootNode, none}};
  while (!waiting.empty()) {
    const auto [node, parent] = waiting.back();
    waiting.pop_back();
    const auto index = static_cast<uint32_t>(import.model.nodes.size());
    scene::Node& made = import.model.nodes.emplace_back(scene::Node{
        name_of(node->mName), parent, import.transform_of(matrix_of(node->mTransformation))});
    if (node->mNumMeshes > 0 && !has_made_up_mesh(scene)) {
      const auto [entry, is_new] =
          known.try_emplace({node->mMeshes, node->mMeshes + node->mNumMeshes}, parts.size());
      if (is_new) parts.push_back(entry->first);
      made.mesh = entry->second;
    }
    for (unsigned i = node->mNumChildren; i-- > 0;) waiting.emplace_back(node->mChildren[i], index);
  }
  return parts;
}

void import_scene(ByteView bytes, const Path& name, Import& import) {
  Assimp::Importer importer;
  importer.SetIOHandler(new Files(bytes, name.filename().string(), import));  // It takes ownership.
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  // No further step: JoinIdenticalVertices welds closed lips, and others drop bones or targets.
  const aiScene* scene = importer.ReadFile(name.filename().string(), 0);
  if (scene == nullptr)
    fail(ErrorKind::invalid, "it cannot be read as a model: {}", importer.GetErrorString());
  if (scene->mRootNode == nullptr || scene->mNumMeshes + scene->mNumAnimations == 0)
    fail(ErrorKind::invalid, "it holds no mesh");

  check_faces(*scene);
  decode_vertex_colors(*scene, bytes, import);
  if (scene->mNumCameras + scene->mNumLights > 0)
    import.warn("its cameras and lights are left out");
  const std::vector<std::vector<unsigned>> parts = convert_nodes(*scene, import);
  import.model.meshes.resize(parts.size());
  const std::vector<std::vector<uint32_t>> nodes = import.model.nodes_by_mesh();
  for (size_t i = 0; i < parts.size(); ++i)
    import.model.meshes[i] = convert_meshes(*scene, parts[i], nodes[i].front(), import);
  convert_materials(*scene, import);
  convert_clips(*scene, import);
}

}  // namespace

std::string name_of(const aiString& name) { return decode_name(name.C_Str()); }

scene::mat4 matrix_of(const aiMatrix4x4& rows) {
  scene::mat4 columns;
  for (int i = 0; i < 16; ++i) columns[i / 4][i % 4] = rows[i % 4][i / 4];
  return columns;
}

uint32_t find_node(const scene::Scene& model, std::string_view name, bool shows_mesh) {
  uint32_t found = none;
  for (uint32_t i = 0; i < model.nodes.size(); ++i) {
    if (model.nodes[i].name != name) continue;
    if ((model.nodes[i].mesh != none) == shows_mesh) return i;
    found = std::min(found, i);
  }
  return found;
}

}  // namespace kiln::importing

extern "C" const kiln::importing::AssimpImporter kiln_assimp_importer =
    kiln::importing::import_scene;
