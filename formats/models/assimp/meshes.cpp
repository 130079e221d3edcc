#include <assimp/scene.h>

#include <cmath>
#include <map>
#include <tuple>

#include "kiln/formats/models/assimp/convert.hpp"
#include "kiln/scene/polygons.hpp"

namespace kiln::importing {
namespace {

using scene::Mesh;
using scene::none;
using scene::PointFormat;
using scene::PointRow;
using scene::store;
using scene::vec3;
using scene::vec4;

vec3 convert(const aiVector3D& vector) { return {vector.x, vector.y, vector.z}; }

/// The weights of one of Assimp's meshes, sorted by vertex.
struct Weights {
  struct Entry {
    uint32_t vertex;
    uint32_t joint;
    float weight;
  };
  std::vector<Entry> entries;
  int most = 0;  ///< On one vertex.
};

uint32_t joint_for(Mesh& part, uint32_t node, const aiMatrix4x4& inverse_bind) {
  const auto known = std::ranges::find(part.joints, node, &scene::Joint::node);
  if (known != part.joints.end()) return known - part.joints.begin();
  part.joints.push_back({node, matrix_of(inverse_bind)});
  return part.joints.size() - 1;
}

Weights gather_weights(const aiMesh& source, Mesh& part, Import& import) {
  Weights weights;
  std::vector<int> counts(source.HasBones() ? source.mNumVertices : 0);
  for (const aiBone* bone : std::span(source.mBones, source.mNumBones)) {
    const uint32_t node = find_node(import.model, name_of(bone->mName), false);
    if (node == none) {
      import.warn(fmt::format("the weights for '{}' are lost, as no node has that name",
                              name_of(bone->mName)));
      continue;
    }
    const uint32_t joint = joint_for(part, node, bone->mOffsetMatrix);
    for (const aiVertexWeight& each : std::span(bone->mWeights, bone->mNumWeights)) {
      if (each.mVertexId >= counts.size() || !(each.mWeight > 0) || std::isinf(each.mWeight))
        continue;
      weights.entries.push_back({each.mVertexId, joint, each.mWeight});
      weights.most = std::max(weights.most, ++counts[each.mVertexId]);
    }
  }
  std::ranges::sort(weights.entries, {}, [](const Weights::Entry& entry) {
    return std::tuple(entry.vertex, entry.joint, entry.weight);
  });
  return weights;
}

/// Where each of the mesh's targets is among the part's.
std::vector<int> gather_targets(const aiMesh& source, Mesh& part) {
  std::vector<int> places;
  std::map<std::string, int> repeats;
  for (const aiAnimMesh* shape : std::span(source.mAnimMeshes, source.mNumAnimMeshes)) {
    std::string name = name_of(shape->mName);
    if (name.empty()) name = fmt::format("target {}", places.size());
    if (const int count = ++repeats[name]; count > 1) name += fmt::format(" {}", count);
    const auto known = std::ranges::find(part.targets, name, &scene::Target::name);
    places.push_back(static_cast<int>(known - part.targets.begin()));
    // Assimp's weight is 1 for most formats, whatever the file says.
    if (known == part.targets.end()) part.targets.push_back({name});
    if (shape->mNumVertices != source.mNumVertices) {
      fail(ErrorKind::invalid, "its morph target '{}' has another number of vertices", name);
    }
  }
  return places;
}

void widen(PointFormat& format, const aiMesh& source) {
  format.uv_sets = std::max(format.uv_sets, static_cast<int>(source.GetNumUVChannels()));
  format.color_sets = std::max(format.color_sets, static_cast<int>(source.GetNumColorChannels()));
  format.tangents = format.tangents && source.HasTangentsAndBitangents() && source.HasNormals();
  for (const aiAnimMesh* shape : std::span(source.mAnimMeshes, source.mNumAnimMeshes)) {
    format.normal_offsets = format.normal_offsets || (shape->HasNormals() && source.HasNormals());
  }
}

void store_corner(const aiMesh& source, unsigned vertex, const PointFormat& format, PointRow row) {
  const vec3 normal = source.HasNormals() ? convert(source.mNormals[vertex]) : vec3(0);
  store(row, format.normal(), normal);
  for (int set = 0; set < format.uv_sets && source.HasTextureCoords(set); ++set) {
    const aiVector3D& uv = source.mTextureCoords[set][vertex];
    store(row, format.uv(set), scene::vec2(uv.x, 1 - uv.y));
  }
  for (int i = 0; i < 4 * format.color_sets; ++i) {
    row[format.color(0) + i] =
        source.HasVertexColors(i / 4) ? source.mColors[i / 4][vertex][i % 4] : 1;
  }
  if (format.tangents) {
    const vec3 tangent = convert(source.mTangents[vertex]);
    const bool is_mirrored = dot(cross(normal, tangent), convert(source.mBitangents[vertex])) < 0;
    store(row, format.tangent(), vec4(tangent, is_mirrored ? -1 : 1));
  }
}

/// Assimp's targets hold positions and normals, not offsets.
void store_shape(const aiMesh& source, unsigned vertex, std::span<const int> targets,
                 const PointFormat& format, PointRow row) {
  store(row, 0, convert(source.mVertices[vertex]));
  for (size_t i = 0; i < targets.size(); ++i) {
    const aiAnimMesh& shape = *source.mAnimMeshes[i];
    if (shape.HasPositions()) {
      store(row, PointFormat::offset(targets[i]),
            convert(shape.mVertices[vertex] - source.mVertices[vertex]));
    }
    if (shape.HasNormals() && source.HasNormals()) {
      store(row, format.normal_offset(targets[i]),
            convert(shape.mNormals[vertex] - source.mNormals[vertex]));
    }
  }
}

/// For the points from `first` on.
void store_skin(const Weights& weights, uint32_t first, uint32_t node, Mesh& part, Import& import) {
  scene::SkinBlend blend;
  auto next = weights.entries.begin();
  for (uint32_t vertex = 0; first + vertex < part.points.size(); ++vertex) {
    for (; next != weights.entries.end() && next->vertex == vertex; ++next)
      blend.add(next->joint, next->weight);
    store_weights(blend, part.points[first + vertex], part, node, import.repairs);
  }
}

void add_faces(const aiMesh& source, uint32_t first, Mesh& part, Import& import) {
  auto primitive =
      std::ranges::find(part.primitives, source.mMaterialIndex, &scene::Primitive::material);
  if (primitive == part.primitives.end())
    primitive = part.primitives.insert(primitive, {source.mMaterialIndex});
  std::vector<vec3> outline;
  std::vector<uint32_t> points;
  for (const aiFace& face : std::span(source.mFaces, source.mNumFaces)) {
    if (face.mNumIndices < 3) {
      import.warn("its lines and points are left out");
      continue;
    }
    outline.clear();
    points.clear();
    for (const unsigned vertex : std::span(face.mIndices, face.mNumIndices)) {
      outline.push_back(convert(source.mVertices[vertex]));
      points.push_back(first + vertex);
    }
    scene::triangulate(outline, points, primitive->triangles);
  }
}

void convert_all(std::span<const aiMesh* const> sources, uint32_t node, Mesh& part,
                 Import& import) {
  PointFormat format{.tangents = true};
  std::vector<Weights> weights;
  std::vector<std::vector<int>> targets;
  for (const aiMesh* source : sources) {
    weights.push_back(gather_weights(*source, part, import));
    targets.push_back(gather_targets(*source, part));
    format.influences = std::max(format.influences, std::min(weights.back().most, most_influences));
    widen(format, *source);
  }
  if (!format.tangents && std::ranges::any_of(sources, &aiMesh::HasTangentsAndBitangents)) {
    import.warn("tangents are left out of a mesh that has them only in some of its primitives");
  }
  format.targets = static_cast<int>(part.targets.size());
  if (format.influences == 0) part.joints.clear();
  part.points = scene::Points(format);
  for (size_t i = 0; i < sources.size(); ++i) {
    scene::Points points(format, sources[i]->HasPositions() ? sources[i]->mNumVertices : 0);
    for (unsigned vertex = 0, count = points.size(); vertex < count; ++vertex) {
      store_shape(*sources[i], vertex, targets[i], format, points[vertex]);
      store_corner(*sources[i], vertex, format, points[vertex]);
    }
    const uint32_t first = part.points.append(points.values());
    if (format.influences > 0) store_skin(weights[i], first, node, part, import);
    add_faces(*sources[i], first, part, import);
  }
}

}  // namespace

Mesh convert_meshes(const aiScene& scene, std::span<const unsigned> indices, uint32_t node,
                    Import& import) {
  std::vector<const aiMesh*> sources;
  for (const unsigned index : indices) {
    if (index >= scene.mNumMeshes || scene.mMeshes[index]->mMaterialIndex >= scene.mNumMaterials) {
      fail(ErrorKind::invalid, "a node shows a mesh or a material that is not there");
    }
    sources.push_back(scene.mMeshes[index]);
  }
  Mesh part;
  part.name = name_of(sources.front()->mName);
  concerning(fmt::format("mesh '{}'", part.name),
             [&] { convert_all(sources, node, part, import); });
  if (const std::string& name = import.model.nodes[node].name; !name.empty()) part.name = name;
  return part;
}

}  // namespace kiln::importing
