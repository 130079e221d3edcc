#include "kiln/formats/gltf/nodes.hpp"

#include <numbers>

#include "kiln/formats/gltf/members.hpp"
#include "kiln/formats/gltf/meshopt.hpp"
#include "kiln/scene/rounding.hpp"

namespace kiln::gltf {
namespace {

using scene::none;
using scene::Transform;

Json describe(const scene::Camera& camera) {
  Json lens;
  if (camera.is_orthographic) {
    lens = Json::Object{{"xmag", camera.half_size.x}, {"ymag", camera.half_size.y}};
  } else {
    lens["yfov"] = camera.field_of_view;
    put_unless(lens, "aspectRatio", camera.aspect_ratio, 0.0F);
  }
  lens["znear"] = camera.near;
  put_unless(lens, "zfar", camera.far, 0.0F);
  const char* type = camera.is_orthographic ? "orthographic" : "perspective";
  Json json = Json::Object{{"type", type}, {type, lens}};
  put_unless(json, "name", camera.name, std::string());
  put_passthrough(json, camera.passthrough);
  return json;
}

Json describe(const scene::Light& light) {
  const scene::Light plain;
  Json json = Json::Object{{"type", name_in(light_kinds, light.kind)}};
  put_unless(json, "name", light.name, plain.name);
  put_unless(json, "color", light.color, plain.color);
  put_unless(json, "intensity", light.intensity, plain.intensity);
  put_unless(json, "range", light.range, plain.range);
  if (light.kind == scene::Light::Kind::spot) {
    // The float nearest to a right angle is more than glTF allows.
    constexpr double widest = std::numbers::pi / 2;
    const Json outer = light.outer_angle < widest ? Json(light.outer_angle) : Json(widest);
    json["spot"] = Json::Object{{"innerConeAngle", light.inner_angle}, {"outerConeAngle", outer}};
  }
  put_passthrough(json, light.passthrough);
  return json;
}

/// Without the digits that are only an exporter's rounding, such as those of a scale of 0.99999994.
Transform shortened(Transform transform) {
  constexpr double digits = 1e6;
  for (int i = 0; i < 4; ++i) {
    transform.rotation[i] =
        static_cast<float>(std::rint(transform.rotation[i] * digits) / digits) + 0.0F;
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(transform.scale[axis] - 1) < 2 / digits) transform.scale[axis] = 1;
  }
  return transform;
}

class NodeWriter {
 public:
  NodeWriter(GlbBuilder& glb, const scene::Scene& model) : glb_(glb), model_(model) {}

  Json add(const scene::Node& node) {
    const Transform identity;
    Json json = Json::Object();
    put_unless(json, "name", node.name, std::string());
    const Transform own =
        glb_.geometry() == Geometry::plain ? node.transform : shortened(node.transform);
    put_unless(json, "translation", own.translation, identity.translation);
    put_unless(json, "rotation", own.rotation, identity.rotation);
    put_unless(json, "scale", own.scale, identity.scale);
    put_passthrough(json, node.passthrough);
    if (node.camera) json["camera"] = glb_.add_once("cameras", describe(*node.camera));
    if (node.light) json["extensions"]["KHR_lights_punctual"]["light"] = add_light(*node.light);
    if (node.mesh == none) return json;
    json["mesh"] = node.mesh;
    if (const auto& joints = model_.meshes[node.mesh].joints; !joints.empty()) {
      json["skin"] = add_skin(joints);
    }
    if (!node.instances.empty()) {
      json["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = add_instances(node.instances);
    }
    return json;
  }

 private:
  size_t add_light(const scene::Light& light) {
    Json& lights = glb_.root()["extensions"]["KHR_lights_punctual"]["lights"];
    lights.push_back(describe(light));
    return lights.array().size() - 1;
  }

  size_t add_skin(const std::vector<scene::Joint>& joints) {
    const size_t index = std::ranges::find(skins_, joints) - skins_.begin();
    if (index < skins_.size()) return index;
    if (joints.size() > UINT16_MAX) {
      fail(ErrorKind::limit, "a skin has {} joints; the most is {}", joints.size(), UINT16_MAX);
    }
    skins_.push_back(joints);
    Json skin;
    std::vector<scene::mat4> matrices;
    for (const scene::Joint& joint : joints) {
      skin["joints"].push_back(joint.node);
      scene::mat4& matrix = matrices.emplace_back(joint.inverse_bind);
      for (int column = 0; column < 4; ++column) matrix[column][3] = column == 3 ? 1 : 0;
    }
    skin["inverseBindMatrices"] =
        glb_.add_accessor_once(bytes_of(matrices), {.shape = Shape::mat4});
    return glb_.add("skins", std::move(skin));
  }

  Json add_instances(const std::vector<Transform>& instances) {
    Json attributes;
    const auto add_column = [&]<class Vector>(const char* name, Vector Transform::* member) {
      std::vector<Vector> values(instances.size());
      std::ranges::transform(instances, values.begin(), member);
      const bool is_idle = std::ranges::count(values, Transform().*member) == std::ssize(values);
      if (is_idle && !attributes.is_null()) return;
      const std::span<const float> floats(&values[0][0], values.size() * Vector::length());
      if (glb_.geometry() == Geometry::plain) {
        attributes[name] = glb_.add_accessor(
            bytes_of(floats), {.shape = Vector::length() == 4 ? Shape::vec4 : Shape::vec3});
      } else if (Vector::length() == 4) {
        attributes[name] = glb_.add_accessor(
            quaternions(floats, scene::instance_rotation_step),
            {Component::i16, Shape::vec4, Target::none, true, false, Filter::quaternion});
      } else {
        attributes[name] =
            glb_.add_accessor(exponential(floats, std::array{scene::common_step(floats)}),
                              {.shape = Shape::vec3, .filter = Filter::exponential});
      }
    };
    add_column("TRANSLATION", &Transform::translation);
    add_column("ROTATION", &Transform::rotation);
    add_column("SCALE", &Transform::scale);
    return attributes;
  }

  GlbBuilder& glb_;
  const scene::Scene& model_;
  std::vector<std::vector<scene::Joint>> skins_;
};

}  // namespace

void add_nodes(GlbBuilder& glb, const scene::Scene& model) {
  NodeWriter writer(glb, model);
  Json::Array nodes;
  Json top = Json::Object();
  put_unless(top, "name", model.name, std::string());
  for (const scene::Node& node : model.nodes) {
    if (node.parent != none) nodes[node.parent]["children"].push_back(nodes.size());
    if (node.parent == none && !node.is_detached) top["nodes"].push_back(nodes.size());
    nodes.push_back(writer.add(node));
  }
  put_passthrough(top, model.passthrough);
  glb.root()["nodes"] = std::move(nodes);
  const int only_scene = glb.add("scenes", std::move(top));
  glb.root()["scene"] = only_scene;
}

}  // namespace kiln::gltf
