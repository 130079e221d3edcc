#include "kiln/formats/gltf/mrm_file.hpp"

#include "kiln/formats/bytes/content_hash.hpp"
#include "kiln/formats/gltf/scene_writer.hpp"
#include "kiln/mesh/last_levels.hpp"

namespace kiln::gltf {
namespace {

using mesh::Level;
using mesh::MultiMesh;
using scene::Scene;

/// Parts with the same `id` fit at every level.
Json describe(const mesh::Junction& junction) {
  MemorySink identity;
  for (const mesh::NamedVertex& vertex : junction.vertices) identity.number(vertex.position);
  identity.write(bytes_of(junction.collapses));
  identity.write(bytes_of(junction.counts));
  return Json::Object{{"id", fmt::format("{:016x}", hash_content(identity.bytes())[0])},
                      {"closed", junction.closed},
                      {"vertices", Json::array_of(junction.counts)}};
}

Json describe(const Level& level) {
  Json json = Json::Object{{"points", level.points}, {"error", level.error}};
  json["ranges"] = Json::Array();
  for (const auto [first, count] : level.ranges)
    json["ranges"].push_back(Json::Array{first, count});
  return json;
}

/// Version 1: every level's triangles and pairs, in one view. Returns level 0's accessors.
std::vector<int> add_all_levels(GlbBuilder& glb, const MultiMesh& part, Json& extension) {
  MemorySink words;
  Json levels;
  for (const Level& level : part.levels) {
    Json json = describe(level);
    for (const std::vector<scene::Triangle>& triangles : level.triangles) {
      json["indices"].push_back(Json::Array{words.size() / 4, 3 * triangles.size()});
      words.write(bytes_of(triangles));
    }
    json["geomorphs"] = Json::Array{words.size() / 4, level.geomorphs.size()};
    words.write(bytes_of(level.geomorphs));
    levels.push_back(std::move(json));
  }
  const int view = glb.add_view(words.bytes(), Target::indices);
  std::vector<int> indices;
  for (const Json& range : levels.at(0).at("indices").array()) {
    indices.push_back(
        glb.add("accessors", Json::Object{{"bufferView", view},
                                          {"byteOffset", 4 * range.at(0).integer()},
                                          {"componentType", static_cast<int>(Component::u32)},
                                          {"count", range.at(1)},
                                          {"type", "SCALAR"}}));
  }
  extension["bufferView"] = view;
  extension["levels"] = std::move(levels);
  return indices;
}

/// Version 2: level 0's triangles, and what it takes to derive the others.
std::vector<int> add_first_level(GlbBuilder& glb, const MultiMesh& part, Json& extension) {
  std::vector<runtime::Geomorph> pairs;
  for (const Level& level : part.levels) {
    Json json = describe(level);
    json["geomorphs"] = Json::Array{2 * pairs.size(), level.geomorphs.size()};
    pairs.insert(pairs.end(), level.geomorphs.begin(), level.geomorphs.end());
    extension["levels"].push_back(std::move(json));
  }
  if (!pairs.empty()) extension["pairs"] = glb.add_records(bytes_of(pairs), sizeof(pairs[0]));
  Bytes last_levels = mesh::last_levels(part);
  last_levels.resize(round_up<size_t>(last_levels.size(), 4));
  extension["lastLevels"] = glb.add_records(last_levels, 4);
  std::vector<int> indices;
  for (const std::vector<scene::Triangle>& triangles : part.levels.front().triangles) {
    indices.push_back(add_triangles(glb, triangles, part.levels.front().points));
  }
  return indices;
}

/// All that any primitive has.
scene::AttributeUse shared_attributes(const scene::Mesh& mesh) {
  scene::AttributeUse all{.uv_sets = 0, .color_sets = 0, .color_alpha = false, .tangents = false};
  for (const scene::Primitive& primitive : mesh.primitives) {
    const scene::AttributeUse& use = primitive.attributes;
    all = {std::max(all.uv_sets, use.uv_sets), std::max(all.color_sets, use.color_sets),
           all.color_alpha || use.color_alpha, true, all.tangents || use.tangents};
  }
  return all;
}

void add_part(SceneWriter& writer, const scene::Mesh& source, const MultiMesh& part) {
  GlbBuilder& glb = writer.glb();
  const bool is_packed = glb.geometry() == Geometry::meshopt;
  Json extension = Json::Object{{"version", is_packed ? 2 : 1}, {"slots", part.slots}};
  std::vector<int> indices = (is_packed ? add_first_level : add_all_levels)(glb, part, extension);
  for (const mesh::Junction* junction : part.junctions)
    extension["junctions"].push_back(describe(*junction));
  const auto use =
      glb.geometry() == Geometry::plain ? scene::AttributeUse() : shared_attributes(source);
  writer.add_mesh(source,
                  {part.points, use, std::move(indices), mrm_extension, std::move(extension)});
}

}  // namespace

GlbSizes write_mrm(const Scene& model, std::span<const MultiMesh> parts, ByteSink& sink,
                   Geometry geometry) {
  SceneWriter writer(model, geometry);
  for (size_t i = 0; i < parts.size(); ++i) add_part(writer, model.meshes[i], parts[i]);
  return std::move(writer).write(sink);
}

}  // namespace kiln::gltf
