#include "kiln/formats/gltf/scene_writer.hpp"

#include "kiln/formats/gltf/members.hpp"

namespace kiln::gltf {
namespace {

using scene::none;
using scene::PointFormat;
using scene::Points;
using scene::Scene;

/// Adds the item unless the array has its like.
int add_once(GlbBuilder& glb, std::string_view array, Json item) {
  const std::span<const Json> items = items_of(glb.root(), array);
  const auto same = std::ranges::find(items, item);
  return same != items.end() ? static_cast<int>(same - items.begin())
                             : glb.add(array, std::move(item));
}

void declare_extensions(GlbBuilder& glb, const Json& value) {
  if (!value.is_object()) return;
  for (const auto& [key, member] : value.object()) {
    if (key == "extras") continue;
    if (key == "extensions" && member.is_object()) {
      for (const auto& extension : member.object()) glb.use_extension(extension.first);
    }
    declare_extensions(glb, member);
  }
}

void add_materials(GlbBuilder& glb, const Scene& model) {
  for (const scene::Picture& picture : model.pictures) {
    glb.add_image(picture.bytes, picture.mime_type, picture.name);
  }
  for (const scene::Material& material : model.materials) {
    Json json = Json::parse(material.json);
    for (const scene::TextureUse& use : material.textures) {
      const int sampler = add_once(glb, "samplers", Json::parse(use.sampler));
      member_at(json, use.slot)["index"] =
          add_once(glb, "textures", Json::Object{{"source", use.picture}, {"sampler", sampler}});
    }
    declare_extensions(glb, json);
    glb.add("materials", std::move(json));
  }
}

void add_skin(GlbBuilder& glb, const std::vector<scene::Joint>& joints) {
  if (joints.size() > UINT16_MAX) {
    fail(ErrorKind::limit, "a skin has {} joints; the most is {}", joints.size(), UINT16_MAX);
  }
  Json skin;
  std::vector<scene::mat4> matrices;
  for (const scene::Joint& joint : joints) {
    skin["joints"].push_back(joint.node);
    scene::mat4& matrix = matrices.emplace_back(joint.inverse_bind);
    for (int column = 0; column < 4; ++column) matrix[column][3] = column == 3 ? 1 : 0;
  }
  skin["inverseBindMatrices"] = glb.add_accessor(bytes_of(matrices), {.shape = Shape::mat4});
  glb.add("skins", std::move(skin));
}

void add_nodes(GlbBuilder& glb, const Scene& model, const SceneExtras& extras) {
  std::vector<Json> nodes;
  std::vector<std::vector<scene::Joint>> skins;
  Json scene;
  for (uint32_t index = 0; index < model.nodes.size(); ++index) {
    const auto& [name, parent, transform, shown] = model.nodes[index];
    const scene::Transform identity;
    Json node = Json::Object{{"name", name}};
    if (transform.translation != identity.translation)
      node["translation"] = json_of(transform.translation);
    if (transform.rotation != identity.rotation) node["rotation"] = json_of(transform.rotation);
    if (transform.scale != identity.scale) node["scale"] = json_of(transform.scale);
    if (shown != none) node["mesh"] = shown;
    if (shown != none && !model.meshes[shown].joints.empty()) {
      const std::vector<scene::Joint>& joints = model.meshes[shown].joints;
      const size_t skin = std::ranges::find(skins, joints) - skins.begin();
      if (skin == skins.size()) add_skin(glb, skins.emplace_back(joints));
      node["skin"] = skin;
    }
    if (const auto more = extras.node_members.find(index); more != extras.node_members.end()) {
      for (const auto& [key, value] : more->second) node[key] = value;
    }
    declare_extensions(glb, node);
    if (parent != none) nodes[parent]["children"].push_back(index);
    if (parent == none && index < extras.first_hidden) scene["nodes"].push_back(index);
    nodes.push_back(std::move(node));
  }
  glb.root()["nodes"] = std::move(nodes);
  const int only_scene = glb.add("scenes", std::move(scene));
  glb.root()["scene"] = only_scene;
}

void add_clips(GlbBuilder& glb, const Scene& model) {
  constexpr std::array paths{"translation", "rotation", "scale", "weights"};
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
      const auto property = static_cast<size_t>(channel.property);
      const Json target = Json::Object{{"node", channel.node}, {"path", paths[property]}};
      channels.emplace_back(Json::Object{{"sampler", samplers.size()}, {"target", target}});
      samplers.emplace_back(
          Json::Object{{"input", accessor(channel.times, Shape::scalar, true)},
                       {"output", accessor(channel.values, shapes[property], false)},
                       {"interpolation", channel.steps ? "STEP" : "LINEAR"}});
    }
    glb.add("animations",
            Json::Object{{"name", clip.name}, {"samplers", samplers}, {"channels", channels}});
  }
}

int add_column(GlbBuilder& glb, const Points& points, size_t at, Shape shape, bool bounds = false) {
  std::vector<float> values;
  values.reserve(points.size() * component_count(shape));
  for (size_t i = 0, count = points.size(); i < count; ++i) {
    std::ranges::copy(points[i].subspan(at, component_count(shape)), std::back_inserter(values));
  }
  return glb.add_accessor(bytes_of(values),
                          {.shape = shape, .target = Target::vertices, .bounds = bounds});
}

void add_influences(GlbBuilder& glb, const Points& points, int set, Json& attributes) {
  const PointFormat& format = points.format();
  std::vector<uint16_t> joints(4 * points.size());
  std::vector<float> weights(joints.size());
  for (size_t i = 0; i < joints.size(); ++i) {
    const int influence = 4 * set + static_cast<int>(i % 4);
    if (influence >= format.influences) continue;
    joints[i] = static_cast<uint16_t>(points[i / 4][format.joint(influence)]);
    weights[i] = points[i / 4][format.weight(influence)];
  }
  attributes[fmt::format("JOINTS_{}", set)] =
      glb.add_accessor(bytes_of(joints), {Component::u16, Shape::vec4, Target::vertices});
  attributes[fmt::format("WEIGHTS_{}", set)] =
      glb.add_accessor(bytes_of(weights), {Component::f32, Shape::vec4, Target::vertices});
}

Json add_attributes(GlbBuilder& glb, const Points& points) {
  const PointFormat& format = points.format();
  Json attributes;
  attributes["POSITION"] = add_column(glb, points, 0, Shape::vec3, true);
  attributes["NORMAL"] = add_column(glb, points, format.normal(), Shape::vec3);
  if (format.tangents)
    attributes["TANGENT"] = add_column(glb, points, format.tangent(), Shape::vec4);
  for (int set = 0; set < format.uv_sets; ++set) {
    attributes[fmt::format("TEXCOORD_{}", set)] =
        add_column(glb, points, format.uv(set), Shape::vec2);
  }
  for (int set = 0; set < format.color_sets; ++set) {
    attributes[fmt::format("COLOR_{}", set)] =
        add_column(glb, points, format.color(set), Shape::vec4);
  }
  for (int set = 0; 4 * set < format.influences; ++set)
    add_influences(glb, points, set, attributes);
  return attributes;
}

Json add_targets(GlbBuilder& glb, const Points& points) {
  Json targets;
  for (int index = 0; index < points.format().targets; ++index) {
    Json target;
    target["POSITION"] = add_column(glb, points, PointFormat::offset(index), Shape::vec3, true);
    if (points.format().normal_offsets) {
      target["NORMAL"] = add_column(glb, points, points.format().normal_offset(index), Shape::vec3);
    }
    targets.push_back(std::move(target));
  }
  return targets;
}

}  // namespace

GlbBuilder begin_scene(const Scene& model, const SceneExtras& extras) {
  GlbBuilder glb;
  if (!model.copyright.empty()) glb.root()["asset"]["copyright"] = model.copyright;
  add_materials(glb, model);
  add_nodes(glb, model, extras);
  add_clips(glb, model);
  return glb;
}

Json describe_mesh(GlbBuilder& glb, const scene::Mesh& mesh, const Points& points,
                   std::span<const int> indices) {
  const Json attributes = add_attributes(glb, points);
  const Json targets = add_targets(glb, points);
  Json json = Json::Object{{"name", mesh.name}};
  for (size_t i = 0; i < indices.size(); ++i) {
    Json primitive = Json::Object{{"attributes", attributes}, {"indices", indices[i]}};
    if (mesh.primitives[i].material != none) primitive["material"] = mesh.primitives[i].material;
    if (!targets.is_null()) primitive["targets"] = targets;
    json["primitives"].push_back(std::move(primitive));
  }
  for (const scene::Target& target : mesh.targets) {
    json["weights"].push_back(target.weight);
    json["extras"]["targetNames"].push_back(target.name);
  }
  return json;
}

void write_model(const Scene& model, ByteSink& sink, const SceneExtras& extras) {
  GlbBuilder glb = begin_scene(model, extras);
  for (const scene::Mesh& mesh : model.meshes) {
    std::vector<int> indices;
    indices.reserve(mesh.primitives.size());
    for (const scene::Primitive& primitive : mesh.primitives) {
      indices.push_back(glb.add_accessor(bytes_of(primitive.triangles),
                                         {Component::u32, Shape::scalar, Target::indices}));
    }
    glb.add("meshes", describe_mesh(glb, mesh, mesh.points, indices));
  }
  glb.write(sink);
}

}  // namespace kiln::gltf
