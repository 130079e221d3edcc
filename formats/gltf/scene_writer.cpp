#include "kiln/formats/gltf/scene_writer.hpp"

#include <map>
#include <numeric>

#include "kiln/formats/gltf/attributes.hpp"
#include "kiln/formats/gltf/materials.hpp"
#include "kiln/formats/gltf/members.hpp"
#include "kiln/formats/gltf/nodes.hpp"

namespace kiln::gltf {
namespace {

using scene::none;

/// As glTF stores them: a cubic key is an incoming slope, a value and an outgoing slope.
std::vector<float> output_of(const scene::Channel& channel) {
  if (channel.interpolation != scene::Interpolation::cubic) return channel.values;
  const size_t width = channel.width();
  std::vector<float> output;
  for (size_t key = 0; key < channel.times.size(); ++key) {
    const std::span<const float> slopes = std::span(channel.slopes).subspan(2 * key * width);
    for (const auto part :
         {slopes.first(width), channel.value(key), slopes.subspan(width, width)}) {
      output.insert(output.end(), part.begin(), part.end());
    }
  }
  return output;
}

void add_clips(GlbBuilder& glb, const scene::Scene& model) {
  constexpr std::array shapes{Shape::vec3, Shape::vec4, Shape::vec3, Shape::scalar};
  // Most channels of a rig have the same times, and many hold the same still values.
  std::map<std::tuple<std::vector<float>, Shape, bool>, int> accessors;
  const auto accessor = [&](const std::vector<float>& values, Shape shape, bool bounds) {
    const auto [entry, is_new] = accessors.try_emplace({values, shape, bounds});
    if (is_new)
      entry->second = glb.add_accessor(bytes_of(values), {.shape = shape, .bounds = bounds});
    return entry->second;
  };
  for (const scene::Clip& clip : model.clips) {
    Json::Array samplers;
    Json::Array channels;
    for (const scene::Channel& channel : clip.channels) {
      const Shape shape = shapes.at(static_cast<size_t>(channel.property));
      const Json target =
          Json::Object{{"node", channel.node}, {"path", name_in(properties, channel.property)}};
      channels.emplace_back(Json::Object{{"sampler", samplers.size()}, {"target", target}});
      samplers.emplace_back(
          Json::Object{{"input", accessor(channel.times, Shape::scalar, true)},
                       {"output", accessor(output_of(channel), shape, false)},
                       {"interpolation", name_in(interpolations, channel.interpolation)}});
    }
    Json json = Json::Object{{"name", clip.name}, {"samplers", samplers}, {"channels", channels}};
    put_passthrough(json, clip.passthrough);
    glb.add("animations", std::move(json));
  }
}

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
  Json json = Json::Object{{"name", mesh.name}, {"primitives", std::move(primitives)}};
  put_passthrough(json, mesh.passthrough);
  const Json& extras = mesh.passthrough.extras;
  for (const scene::Target& target : mesh.targets) {
    json["weights"].push_back(target.weight);
    if (extras.is_null() || extras.is_object())
      json["extras"]["targetNames"].push_back(target.name);
  }
  return json;
}

/// The points that the triangles use, rising. Their corners become indices into that list.
std::vector<uint32_t> choose_points(std::vector<uint32_t>& corners) {
  const auto [low, high] = std::ranges::minmax(corners);
  std::vector<uint32_t> places(high - low + 1, none);
  for (const uint32_t corner : corners) places[corner - low] = 0;
  std::vector<uint32_t> chosen;
  for (uint32_t i = 0; i < places.size(); ++i) {
    if (places[i] == none) continue;
    places[i] = chosen.size();
    chosen.push_back(low + i);
  }
  for (uint32_t& corner : corners) corner = places[corner - low];
  return chosen;
}

int add_indices(GlbBuilder& glb, const std::vector<uint32_t>& corners, size_t point_count) {
  if (point_count > UINT16_MAX) {
    return glb.add_accessor(bytes_of(corners), {Component::u32, Shape::scalar, Target::indices});
  }
  return glb.add_accessor(bytes_of(std::vector<uint16_t>(corners.begin(), corners.end())),
                          {Component::u16, Shape::scalar, Target::indices});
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

SceneWriter::SceneWriter(const scene::Scene& model) : model_(model) {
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
  for (const scene::Primitive& primitive : mesh.primitives) {
    std::vector<uint32_t> corners;
    corners.reserve(3 * primitive.triangles.size());
    for (const scene::Triangle& triangle : primitive.triangles) {
      corners.insert(corners.end(), triangle.begin(), triangle.end());
    }
    const std::vector<uint32_t> chosen = choose_points(corners);
    Json json = add_points(glb_, mesh.points, chosen, primitive.attributes);
    const int indices = add_indices(glb_, corners, chosen.size());
    primitives.push_back(describe(primitive, std::move(json), indices));
  }
  glb_.add("meshes", describe(mesh, std::move(primitives)));
}

void SceneWriter::add_mesh(const scene::Mesh& mesh, const SharedArray& array) {
  std::vector<uint32_t> all(array.points.size());
  std::iota(all.begin(), all.end(), 0);
  const Json points = add_points(glb_, array.points, all, array.attributes);
  Json::Array primitives;
  for (size_t i = 0; i < array.indices.size(); ++i) {
    primitives.push_back(describe(mesh.primitives[i], points, array.indices[i]));
  }
  Json json = describe(mesh, std::move(primitives));
  json["extensions"][array.extension_name] = array.extension;
  glb_.add("meshes", std::move(json));
}

void SceneWriter::write(ByteSink& sink) && {
  std::vector<std::string> used;
  find_extensions(glb_.root(), used);
  for (const std::string& name : used) {
    glb_.use_extension(name);
    if (std::ranges::count(model_.required_extensions, name) > 0) glb_.require_extension(name);
  }
  glb_.write(sink);
}

void write_scene(const scene::Scene& model, ByteSink& sink) {
  SceneWriter writer(model);
  for (const scene::Mesh& mesh : model.meshes) writer.add_mesh(mesh);
  std::move(writer).write(sink);
}

}  // namespace kiln::gltf
