#include "kiln/formats/gltf/scene_writer.hpp"

#include <map>
#include <numeric>

#include "kiln/formats/gltf/attributes.hpp"
#include "kiln/formats/gltf/clips.hpp"
#include "kiln/formats/gltf/materials.hpp"
#include "kiln/formats/gltf/members.hpp"
#include "kiln/formats/gltf/nodes.hpp"
#include "kiln/scene/renumber.hpp"

namespace kiln::gltf {
namespace {

using scene::none;

/// Completes the `json` that has a primitive's points.
Json describe(const scene::Primitive& primitive, Json json, int indices) {
  json["indices"] = indices;
  put_unless(json, "material", primitive.material, none);
  put_passthrough(json, primitive.passthrough);
  std::map<uint32_t, Json::Array> by_material;
  for (const auto& [variant, material] : primitive.variants) {
    by_material[material].emplace_back(variant);
  }
  for (const auto& [material, variants] : by_material) {
    json["extensions"]["KHR_materials_variants"]["mappings"].push_back(
        Json::Object{{"material", material}, {"variants", variants}});
  }
  return json;
}

Json describe(const scene::Mesh& mesh, Json::Array primitives) {
  Json json = Json::Object{{"name", mesh.name}};
  json["primitives"] = std::move(primitives);
  put_passthrough(json, mesh.passthrough);
  const Json& extras = mesh.passthrough.extras;
  for (const scene::Target& target : mesh.targets) {
    json["weights"].push_back(target.weight);
    if (extras.is_null() || extras.is_object())
      json["extras"]["targetNames"].push_back(target.name);
  }
  return json;
}

void find_extensions(const Json& value, std::vector<std::string>& names) {
  if (value.is_array()) {
    for (const Json& item : value.array()) find_extensions(item, names);
  }
  if (!value.is_object()) return;
  for (const auto& [key, member] : value.object()) {
    if (key == "extras") continue;
    if (key == "extensions" && member.is_object()) {
      for (const auto& [name, extension] : member.object()) {
        if (std::ranges::count(names, name) == 0) names.push_back(name);
      }
    }
    find_extensions(member, names);
  }
}

}  // namespace

int add_triangles(GlbBuilder& glb, std::span<const scene::Triangle> triangles, size_t point_count) {
  if (point_count > UINT16_MAX) {
    return glb.add_accessor_once(bytes_of(triangles),
                                 {Component::u32, Shape::scalar, Target::indices});
  }
  std::vector<uint16_t> corners(3 * triangles.size());
  for (size_t i = 0; i < corners.size(); ++i) corners[i] = triangles[i / 3][i % 3];
  return glb.add_accessor_once(bytes_of(corners), {Component::u16, Shape::scalar, Target::indices});
}

SceneWriter::SceneWriter(const scene::Scene& model, Geometry geometry)
    : model_(model), glb_(geometry) {
  Json& asset = glb_.root()["asset"];
  put_unless(asset, "copyright", model.copyright, std::string());
  put_passthrough(asset, model.asset_passthrough);
  put_passthrough(glb_.root(), model.file_passthrough);
  for (const std::string& name : model.variants) {
    glb_.root()["extensions"]["KHR_materials_variants"]["variants"].push_back(
        Json::Object{{"name", name}});
  }
  add_materials(glb_, model);
  add_nodes(glb_, model);
  add_clips(glb_, model);
}

void SceneWriter::add_mesh(const scene::Mesh& mesh) {
  Json::Array primitives;
  std::vector<uint32_t> places(mesh.points.size(), none);
  for (const scene::Primitive& primitive : mesh.primitives) {
    std::vector<scene::Triangle> triangles = primitive.triangles;
    const std::vector<uint32_t> chosen = scene::renumber(triangles, places);
    Json json = add_points(glb_, {mesh.points, chosen, primitive.attributes, mesh.grid});
    const int indices = add_triangles(glb_, triangles, chosen.size());
    primitives.push_back(describe(primitive, std::move(json), indices));
  }
  glb_.add("meshes", describe(mesh, std::move(primitives)));
}

void SceneWriter::add_mesh(const scene::Mesh& mesh, const SharedArray& array) {
  std::vector<uint32_t> all(array.points.size());
  std::iota(all.begin(), all.end(), 0);
  const Json points = add_points(glb_, {array.points, all, array.attributes, mesh.grid, true});
  Json::Array primitives;
  for (size_t i = 0; i < array.indices.size(); ++i) {
    primitives.push_back(describe(mesh.primitives[i], points, array.indices[i]));
  }
  Json json = describe(mesh, std::move(primitives));
  json["extensions"][array.extension_name] = array.extension;
  glb_.add("meshes", std::move(json));
}

GlbSizes SceneWriter::write(ByteSink& sink) && {
  std::vector<std::string> used;
  find_extensions(glb_.root(), used);
  for (const std::string& name : used) {
    glb_.use_extension(name);
    if (std::ranges::count(model_.required_extensions, name) > 0) glb_.require_extension(name);
  }
  return glb_.write(sink);
}

GlbSizes write_scene(const scene::Scene& model, ByteSink& sink, Geometry geometry) {
  SceneWriter writer(model, geometry);
  for (const scene::Mesh& mesh : model.meshes) writer.add_mesh(mesh);
  return std::move(writer).write(sink);
}

}  // namespace kiln::gltf
