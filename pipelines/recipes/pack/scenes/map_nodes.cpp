#include "kiln/pipelines/recipes/pack/scenes/map_nodes.hpp"

#include <map>

#include "kiln/scene/axes.hpp"
#include "kiln/scene/quaternion.hpp"

namespace kiln::pack {

using glm::vec3;

scene::Transform MapSpace::at(vec3 position, const glm::mat3& rotation) const {
  const glm::quat turn = normalize(quat_cast(rotation));
  return {scene::y_up(position - origin) * scale * unit + 0.0F,
          scene::vec4(scene::y_up({turn.x, turn.y, turn.z}), turn.w) + 0.0F};
}

scene::Transform MapSpace::for_mesh(vec3 position, const glm::mat3& rotation, vec3 stretch) const {
  scene::Transform transform = at(position, rotation);
  transform.scale = vec3(stretch.x, stretch.z, stretch.y) * scale * unit;
  return transform;
}

scene::Node entity_node(const bsp::Entity& entity, const MapSpace& space) {
  Json::Object keys;
  std::map<std::string_view, size_t> places;
  for (const auto& [key, value] : entity.keys) {
    const auto [place, is_new] = places.try_emplace(key, keys.size());
    if (is_new) {
      keys.emplace_back(key, value);
      continue;
    }
    Json& values = keys[place->second].second;
    if (!values.is_array()) values = Json::Array{values};
    values.push_back(value);
  }
  const std::string_view name = entity.value("targetname");
  scene::Node node{.name = std::string(name.empty() ? entity.value("classname") : name),
                   .transform = space.at(entity.origin, entity.rotation)};
  node.passthrough.extras["entity"] = std::move(keys);
  return node;
}

scene::Node camera_node(uint32_t parent, float eye_height, const MapSpace& space) {
  // These games show 90 degrees across a screen of 4:3. An entity faces +X, and a camera -Z.
  const scene::Camera camera{.field_of_view = 2 * std::atan(0.75F), .near = 4 * space.unit};
  const glm::quat turn = glm::angleAxis(-std::numbers::pi_v<float> / 2, vec3(0, 1, 0));
  return {.name = "camera",
          .parent = parent,
          .transform = {{0, eye_height * space.unit, 0}, scene::components(turn) + 0.0F},
          .camera = camera};
}

scene::Node lamp_node(const lightmap::Lamp& lamp, const MapSpace& space) {
  using Kind = scene::Light::Kind;
  constexpr std::array kinds{Kind::point, Kind::spot, Kind::directional};
  constexpr float right_angle = std::numbers::pi_v<float> / 2;
  scene::Light light{.kind = kinds.at(static_cast<size_t>(lamp.kind)),
                     .color = lamp.color,
                     .intensity = lamp.intensity(space.unit)};
  scene::Transform transform = space.at(lamp.position);
  if (light.kind == Kind::spot) {
    light.outer_angle = std::clamp(lamp.outer_angle, 0.01F, right_angle);
    light.inner_angle = std::clamp(lamp.inner_angle, 0.0F, 0.99F * light.outer_angle);
  }
  if (light.kind != Kind::point) {
    transform.rotation = scene::components(glm::quat(vec3(0, 0, -1), scene::y_up(lamp.direction)));
  }
  return {.name = "lamp", .transform = transform, .light = light};
}

}  // namespace kiln::pack
