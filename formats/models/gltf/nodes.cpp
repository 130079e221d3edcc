#include "kiln/formats/models/gltf/source.hpp"

namespace kiln::importing {
namespace {

using gltf::float_or;
using gltf::index_below;
using gltf::items_of;
using gltf::vector_or;
using scene::none;
using scene::Transform;

Transform read_transform(const Json& node, Import& import) {
  if (const Json* numbers = node.find("matrix")) {
    glm::dmat4 matrix;
    for (int i = 0; i < 16; ++i)
      matrix[i / 4][i % 4] = numbers->at(static_cast<size_t>(i)).number();
    return import.transform_of(matrix);
  }
  const Transform plain;
  return {vector_or(node, "translation", plain.translation),
          scene::unit_rotation(vector_or(node, "rotation", plain.rotation)),
          vector_or(node, "scale", plain.scale)};
}

scene::Camera read_camera(const Json& json, const GltfSource& source) {
  scene::Camera camera{name_of(json), json.at("type").string() == "orthographic"};
  const Json& lens = json.at(json.at("type").string());
  camera.field_of_view = float_or(lens, "yfov", camera.field_of_view);
  camera.aspect_ratio = float_or(lens, "aspectRatio", 0);
  camera.half_size = {float_or(lens, "xmag", 1), float_or(lens, "ymag", 1)};
  camera.near = float_or(lens, "znear", camera.near);
  camera.far = float_or(lens, "zfar", 0);
  camera.passthrough = source.passthrough_of(json);
  return camera;
}

scene::Light read_light(const Json& json, const GltfSource& source) {
  scene::Light light{name_of(json),
                     gltf::named<scene::Light::Kind>(gltf::light_kinds, json.at("type"))};
  light.color = vector_or(json, "color", light.color);
  light.intensity = float_or(json, "intensity", 1);
  light.range = float_or(json, "range", 0);
  if (const Json* spot = json.find("spot")) {
    light.inner_angle = float_or(*spot, "innerConeAngle", 0);
    light.outer_angle = float_or(*spot, "outerConeAngle", light.outer_angle);
  }
  light.passthrough = source.passthrough_of(json);
  return light;
}

std::vector<Transform> read_instances(const Json& attributes, GltfSource& source) {
  std::vector<Transform> instances;
  for (const auto& [name, accessor] : attributes.object()) {
    if (!is_one_of(name, "TRANSLATION", "ROTATION", "SCALE")) {
      source.import.warn(fmt::format("the attribute {} of its instances is left out", name));
      continue;
    }
    const size_t count = index_below(source.glb.item("accessors", accessor.integer()).at("count"));
    source.count_numbers(10 * count);
    if (instances.empty()) instances.resize(count);
    const std::vector<float> values = source.glb.floats(accessor.integer());
    const size_t width = name == "ROTATION" ? 4 : 3;
    if (values.size() != instances.size() * width) {
      fail(ErrorKind::invalid, "its {} has the wrong type, or not one value for each instance",
           name);
    }
    for (size_t i = 0; i < instances.size(); ++i) {
      if (name == "TRANSLATION") instances[i].translation = scene::load(values, 3 * i);
      if (name == "SCALE") instances[i].scale = scene::load(values, 3 * i);
      if (name == "ROTATION") {
        instances[i].rotation = scene::unit_rotation(scene::load<scene::vec4>(values, 4 * i));
      }
    }
  }
  return instances;
}

void read_attachments(const Json& json, scene::Node& node, GltfSource& source) {
  const gltf::GlbReader& glb = source.glb;
  if (const Json* index = json.find("mesh")) node.mesh = index_below(*index, glb.count("meshes"));
  try {
    if (const Json* index = json.find("camera")) {
      node.camera = read_camera(glb.item("cameras", index->integer()), source);
    }
    if (const Json* index = gltf::find_path(json, {"extensions", "KHR_lights_punctual", "light"})) {
      const Json& lights = glb.root().at("extensions").at("KHR_lights_punctual").at("lights");
      node.light = read_light(lights.at(size_t{index_below(*index)}), source);
    }
  } catch (const Error& error) {
    source.import.warn(
        fmt::format("the camera or light of node '{}' is left out: {}", node.name, error.what()));
  }
  const Json* places =
      gltf::find_path(json, {"extensions", "EXT_mesh_gpu_instancing", "attributes"});
  if (places == nullptr || node.mesh == none) return;
  if (json.find("skin") != nullptr) {
    return source.import.warn("the instances of a skinned mesh are left out");
  }
  node.instances = read_instances(*places, source);
}

std::vector<uint32_t> find_parents(const gltf::GlbReader& glb) {
  std::vector<uint32_t> parents(glb.count("nodes"), none);
  for (uint32_t node = 0; node < parents.size(); ++node) {
    for (const Json& child : items_of(glb.item("nodes", node), "children")) {
      if (std::exchange(parents[index_below(child, parents.size())], node) != none) {
        fail(ErrorKind::invalid, "node {} has two parents", child.integer());
      }
    }
  }
  return parents;
}

/// Depth first. Of a tree that `is_drawn` not, only the transforms are taken.
void add_tree(uint32_t root, bool is_drawn, GltfSource& source) {
  std::vector<scene::Node>& nodes = source.import.model.nodes;
  std::vector<std::pair<uint32_t, uint32_t>> waiting{{root, none}};
  while (!waiting.empty()) {
    const auto [index, parent] = waiting.back();
    waiting.pop_back();
    if (source.nodes[index] != none) {
      if (is_drawn) source.import.warn("a node that its scene has twice is read once");
      continue;
    }
    source.nodes[index] = nodes.size();
    const Json& json = source.glb.item("nodes", index);
    scene::Node& node = nodes.emplace_back(scene::Node{name_of(json), parent});
    if (node.name.empty()) node.name = fmt::format("node {}", index);
    concerning(fmt::format("node '{}'", node.name), [&] {
      node.transform = read_transform(json, source.import);
      node.passthrough = source.passthrough_of(json);
      if (is_drawn) read_attachments(json, node, source);
    });
    const std::span<const Json> children = items_of(json, "children");
    for (size_t i = children.size(); i-- > 0;) {
      waiting.emplace_back(index_below(children[i]), source.nodes[index]);
    }
  }
}

/// Some exporters leave a skeleton out of the scene that it moves.
void add_missing_joints(const std::vector<uint32_t>& parents, GltfSource& source) {
  std::set<int64_t> skins;
  for (uint32_t node = 0; node < parents.size(); ++node) {
    const Json* skin = source.glb.item("nodes", node).find("skin");
    if (skin != nullptr && source.nodes[node] != none) skins.insert(skin->integer());
  }
  for (const int64_t skin : skins) {
    for (const Json& joint : items_of(source.glb.item("skins", skin), "joints")) {
      uint32_t top = index_below(joint, parents.size());
      if (source.nodes[top] != none) continue;
      for (size_t steps = 0; parents[top] != none; top = parents[top]) {
        if (++steps > parents.size()) fail(ErrorKind::invalid, "node {} is its own ancestor", top);
      }
      add_tree(top, false, source);
    }
  }
}

}  // namespace

void read_nodes(GltfSource& source) {
  const gltf::GlbReader& glb = source.glb;
  scene::Scene& model = source.import.model;
  const std::vector<uint32_t> parents = find_parents(glb);
  source.nodes.assign(parents.size(), none);
  // A file may be a mere library, of nodes or even of meshes.
  if (parents.empty()) {
    for (uint32_t i = 0; i < glb.count("meshes"); ++i) model.nodes.push_back({.mesh = i});
  } else if (glb.count("scenes") == 0) {
    for (uint32_t node = 0; node < parents.size(); ++node) {
      if (parents[node] == none) add_tree(node, true, source);
    }
  } else {
    if (glb.count("scenes") > 1) source.import.warn("only its default scene is read");
    const Json& chosen = glb.item("scenes", gltf::integer_or(glb.root(), "scene", 0));
    model.name = name_of(chosen);
    model.passthrough = source.passthrough_of(chosen);
    for (const Json& root : items_of(chosen, "nodes")) {
      add_tree(index_below(root, parents.size()), true, source);
    }
  }
  add_missing_joints(parents, source);
}

}  // namespace kiln::importing
