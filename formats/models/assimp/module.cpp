#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <assimp/version.h>

#include <assimp/Importer.hpp>
#include <map>

#include "kiln/core/text.hpp"
#include "kiln/formats/models/assimp/convert.hpp"
#include "kiln/formats/text/encodings.hpp"
#include "kiln/scene/pose.hpp"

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

  bool missed_every(std::string_view extension) const {
    bool missed = false;
    for (const auto& [name, bytes] : side_files_) {
      if (extension_of(name) != extension) continue;
      if (bytes) return false;
      missed = true;
    }
    return missed;
  }

 private:
  std::optional<ByteView> find(const std::string& name) const {
    if (name == name_) return bytes_;
    const auto [entry, is_new] = side_files_.try_emplace(name);
    if (is_new) entry->second = import_.side_file(name);
    return entry->second ? std::optional(ByteView(*entry->second)) : std::nullopt;
  }

  ByteView bytes_;
  std::string name_;
  const Import& import_;
  mutable std::map<std::string, std::optional<Bytes>> side_files_;
};

/// Triangulating trusts the indices. Returns whether it is needed.
bool check_faces(const aiScene& scene) {
  bool has_polygons = false;
  for (const aiMesh* each : std::span(scene.mMeshes, scene.mNumMeshes)) {
    for (const aiFace& face : std::span(each->mFaces, each->mNumFaces)) {
      has_polygons = has_polygons || face.mNumIndices > 3;
      for (const unsigned index : std::span(face.mIndices, face.mNumIndices)) {
        if (index < each->mNumVertices && each->HasPositions()) continue;
        fail(ErrorKind::invalid, "mesh '{}' has a face with vertex {}, but only {} vertices",
             name_of(each->mName), index, each->mNumVertices);
      }
    }
  }
  return has_polygons;
}

scene::Transform decompose(const aiNode& node, Import& import) {
  aiVector3D scale;
  aiVector3D translation;
  aiQuaternion rotation;
  node.mTransformation.Decompose(scale, rotation, translation);
  rotation.Normalize();
  const scene::Transform transform{{translation.x, translation.y, translation.z},
                                   {rotation.x, rotation.y, rotation.z, rotation.w},
                                   {scale.x, scale.y, scale.z}};
  const scene::mat4 rebuilt = transform.matrix();
  for (int i = 0; i < 9; ++i) {
    const float gap = std::abs(rebuilt[i / 3][i % 3] - node.mTransformation[i % 3][i / 3]);
    if (gap > 1e-3F * scale.Length()) import.warn("a node's shear is lost, as glTF has none");
  }
  return transform;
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
    scene::Node& made = import.model.nodes.emplace_back(
        scene::Node{name_of(node->mName), parent, decompose(*node, import)});
    if (node->mNumMeshes > 0) {
      const auto [entry, is_new] =
          known.try_emplace({node->mMeshes, node->mMeshes + node->mNumMeshes}, parts.size());
      if (is_new) parts.push_back(entry->first);
      made.mesh = entry->second;
    }
    for (unsigned i = node->mNumChildren; i-- > 0;) waiting.emplace_back(node->mChildren[i], index);
  }
  return parts;
}

/// An inverse bind matrix takes a mesh's own space into a bone's. For FBX, Assimp 5.4 makes it of
/// the bone's inverse in the scene and, by mistake, the local matrix of the mesh's parent. This
/// puts the mesh's placement in the scene there, as Assimp 6 does.
void mend_inverse_binds(const aiScene& scene) {
  struct Visit {
    const aiNode* node;
    aiMatrix4x4 parent_local;
    aiMatrix4x4 parent_global;
  };
  // The root is no node of the file. Assimp turns it to Y up after it has made the bones.
  std::vector<Visit> waiting{{scene.mRootNode, {}, {}}};
  std::vector<bool> is_mended(scene.mNumMeshes);
  while (!waiting.empty()) {
    auto [node, parent_local, parent_global] = waiting.back();
    waiting.pop_back();
    const aiMatrix4x4 local = node == scene.mRootNode ? aiMatrix4x4() : node->mTransformation;
    const aiMatrix4x4 global = parent_global * local;
    for (unsigned i = node->mNumChildren; i-- > 0;) {
      waiting.push_back({node->mChildren[i], local, global});
    }
    if (parent_local.Determinant() == 0) continue;
    const aiMatrix4x4 correction = parent_local.Inverse() * global;
    for (const unsigned index : std::span(node->mMeshes, node->mNumMeshes)) {
      if (is_mended[index]) continue;  // Its bones were made for the first node that shows it.
      is_mended[index] = true;
      const aiMesh& part = *scene.mMeshes[index];
      for (aiBone* bone : std::span(part.mBones, part.mNumBones)) bone->mOffsetMatrix *= correction;
    }
  }
}

/// An FBX file binds each mesh in its node's space. Parts can meet only in one that they share.
void bind_in_scene_space(scene::Scene& model) {
  const std::vector<scene::mat4> globals = global_matrices(model, rest_pose(model));
  for (uint32_t i = 0; i < model.meshes.size(); ++i) {
    const scene::mat4& placement = globals[model.nodes_showing(i).front()];
    if (!model.meshes[i].joints.empty() &&
        dot(cross(scene::vec3(placement[0]), scene::vec3(placement[1])),
            scene::vec3(placement[2])) > 0) {
      transform(model.meshes[i], placement);
    }
  }
}

/// FBX counts in centimetres, times this factor.
double fbx_unit(const aiScene& scene) {
  float narrow = 1;
  double wide = 1;
  if (scene.mMetaData != nullptr && !scene.mMetaData->Get("UnitScaleFactor", narrow)) {
    scene.mMetaData->Get("UnitScaleFactor", wide);
  }
  return narrow * wide / 100;
}

void import_scene(ByteView bytes, const Path& name, Import& import) {
  Assimp::Importer importer;
  auto* files = new Files(bytes, name.filename().string(), import);
  importer.SetIOHandler(files);  // It takes ownership.
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, false);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  // No step but this: JoinIdenticalVertices welds closed lips, and others drop bones or targets.
  const aiScene* scene = importer.ReadFile(name.filename().string(), 0);
  if (scene != nullptr && check_faces(*scene))
    scene = importer.ApplyPostProcessing(aiProcess_Triangulate);
  if (scene == nullptr)
    fail(ErrorKind::invalid, "it cannot be read as a model: {}", importer.GetErrorString());
  if (scene->mRootNode == nullptr || scene->mNumMeshes == 0)
    fail(ErrorKind::invalid, "it holds no mesh");

  if (files->missed_every("mtl"))
    import.warn("its .mtl file is missing, so its materials are lost");
  if (scene->mNumCameras + scene->mNumLights > 0)
    import.warn("its cameras and lights are left out");
  const bool is_fbx = extension_of(name) == "fbx";
  if (is_fbx && aiGetVersionMajor() == 5 && aiGetVersionMinor() == 4) mend_inverse_binds(*scene);
  const std::vector<std::vector<unsigned>> parts = convert_nodes(*scene, import);
  for (uint32_t i = 0; i < parts.size(); ++i) {
    import.model.meshes.push_back(
        convert_meshes(*scene, parts[i], import.model.nodes_showing(i).front(), import));
  }
  convert_materials(*scene, import);
  convert_clips(*scene, import);
  if (is_fbx) {
    import.metres_per_unit = fbx_unit(*scene);
    bind_in_scene_space(import.model);
  }
}

}  // namespace

std::string name_of(const aiString& name) { return decode_name(name.C_Str()); }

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
