#include "kiln/formats/bsp/entity_lamps.hpp"

#include <glm/common.hpp>
#include <glm/exponential.hpp>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include "kiln/core/largest.hpp"
#include "kiln/core/text.hpp"

namespace kiln::bsp {
namespace {

using lightmap::Lamp;

constexpr float display_gamma = 2.2F;
constexpr float half = 0.5F;

/// At `distance`, a wall that faces the lamp has its display values multiplied by `level`.
float brightness_for(float level, float distance = 1) {
  return std::pow(level, display_gamma) * distance * distance;
}

/// For a level that starts at `peak`, and loses `slope` with each unit.
float linear_falloff(float peak, float slope) {
  const float level = std::min(peak / 2, half);
  return brightness_for(level, (peak - level) / slope);
}

/// Editors write colours from 0 to 1 or to 255. Only the hue counts.
glm::vec3 hue_of(glm::vec3 color) {
  return largest(color) > 0 ? max(color, 0.0F) / largest(color) : glm::vec3(1);
}

glm::vec3 display_hue(const Entity& entity, std::string_view key) {
  return pow(hue_of(entity.vector(key)), glm::vec3(display_gamma));
}

/// Compilers' own angles, in which positive pitch is up.
glm::vec3 direction_of(float yaw, float pitch) { return rotation_of({-pitch, yaw, 0})[0]; }

float strength_of(const Entity& entity) {
  const float strength = entity.number("_light", entity.number("light"));
  return strength != 0 ? strength : 300;
}

/// The angles are from the axis, in degrees.
void make_spot(Lamp& lamp, float inner, float outer) {
  lamp.kind = Lamp::Kind::spot;
  outer = std::clamp(outer, 1.0F, 90.0F);
  lamp.outer_angle = glm::radians(outer);
  lamp.inner_angle = glm::radians(std::clamp(inner, 0.0F, outer - 0.5F));
}

/// A light entity, and the way from it to its target.
struct Light {
  const Entity& entity;
  std::optional<glm::vec3> aim;
};

/// With the falloffs that later compilers choose by `delay`. They halve the light, and the engine
/// doubles it.
void read_quake_light(const Light& light, Lamp& lamp) {
  const Entity& entity = light.entity;
  const float peak = strength_of(entity) / 255;
  const float wait = entity.number("wait") > 0 ? entity.number("wait") : 1;
  const float unit = 128 / wait;
  const float delay = entity.number("delay");
  const float level = std::min(peak / 2, half);
  lamp.brightness = linear_falloff(peak, wait / 255);
  if (delay == 1) lamp.brightness = brightness_for(half, unit * peak / half);
  if (delay == 2) lamp.brightness = brightness_for(half, unit * std::sqrt(peak / half));
  if (delay == 3 || delay == 4) lamp.brightness = brightness_for(peak, 256);  // No falloff at all.
  if (delay == 5) lamp.brightness = brightness_for(level, unit * (std::sqrt(peak / level) - 1));
  if (!light.aim && entity.value("mangle").empty()) return;
  if (!light.aim)
    lamp.direction = direction_of(entity.vector("mangle").x, entity.vector("mangle").y);
  const float cone = entity.number("angle") > 0 ? entity.number("angle") : 40;
  make_spot(lamp, entity.number("_softangle", cone) / 2, cone / 2);
  if (entity.number("_sun") == 0) return;
  lamp.kind = Lamp::Kind::sun;
  lamp.brightness = brightness_for(peak);
}

void read_quake2_light(const Light& light, float gain, Lamp& lamp) {
  const Entity& entity = light.entity;
  lamp.brightness = linear_falloff(gain * strength_of(entity) / 255, gain / 255);
  if (!light.aim && entity.classname() != "light_spot") return;
  if (!light.aim) lamp.direction = entity.rotation[0];
  const float cone = entity.number("_cone", 10);
  make_spot(lamp, cone, cone);
}

/// q3map2 stores 7500 * light / distance^2, or with flag 1 about light - distance.
void read_quake3_light(const Light& light, float gain, Lamp& lamp) {
  const Entity& entity = light.entity;
  const auto factor = [&](std::string_view key) {
    return entity.number(key) != 0 ? entity.number(key) : 1;
  };
  const float peak = gain * strength_of(entity) * factor("scale") / 255;
  lamp.brightness = entity.has_flag(1) && !light.aim
                        ? linear_falloff(peak * 7500 / 8000, gain * factor("fade") / 255)
                        : brightness_for(half, std::sqrt(7500 * peak / half));
  if (!light.aim) return;
  // The light fades over the outer 32 units of its radius at the target.
  const float radius = entity.number("radius", 64) + 16;
  const auto angle = [&](float across) {
    return glm::degrees(std::atan2(across, length(*light.aim)));
  };
  make_spot(lamp, angle(radius - 32), angle(radius));
  if (entity.number("_sun") == 0) return;
  lamp.kind = Lamp::Kind::sun;
  lamp.brightness = brightness_for(std::min(peak, 1.0F));
}

/// Valve's compiler takes strength^3 / 10 / distance^2, and stores (that / 128)^0.55.
void read_goldsrc_light(const Light& light, float gain, Lamp& lamp) {
  constexpr float compilers_gamma = 0.55F;
  const Entity& entity = light.entity;
  const std::vector<float> numbers = parse_numbers(entity.value("_light"));
  glm::vec3 color = numbers.size() >= 3 ? entity.vector("_light") : glm::vec3(strength_of(entity));
  if (numbers.size() == 4) color *= numbers[3] / 255;
  const float strength = largest(color);
  lamp.color = hue_of(color);
  const float at_half = 128 * std::pow(half / gain, 1 / compilers_gamma);
  lamp.brightness = brightness_for(half, std::sqrt(std::pow(strength, 3.0F) / 10 / at_half));

  const std::string name = entity.classname();
  if (!light.aim && !is_one_of(name, "light_spot", "light_environment")) return;
  const glm::vec3 angles = entity.vector("angles");
  const float yaw = entity.number("angle") != 0 ? entity.number("angle") : angles.y;
  float pitch = entity.number("pitch") != 0 ? entity.number("pitch") : angles.x;
  if (yaw == -1 || yaw == -2) pitch = yaw == -1 ? 90 : -90;
  if (!light.aim) lamp.direction = direction_of(yaw, pitch);
  const float cone = entity.number("_cone") > 0 ? entity.number("_cone") : 10;
  make_spot(lamp, cone, std::max(entity.number("_cone2"), cone));
  if (name != "light_environment" && entity.number("_sky") == 0) return;
  lamp.kind = Lamp::Kind::sun;
  lamp.brightness =
      brightness_for(gain * std::pow(std::min(strength / 128, 1.0F), compilers_gamma));
}

/// Later compilers for Quake and Quake 2 take a sun from the world's keys.
Lamp world_sun(const Entity& world) {
  Lamp sun{.kind = Lamp::Kind::sun,
           .color = display_hue(world, "_sunlight_color"),
           .brightness = brightness_for(world.number("_sunlight") / 255)};
  for (const char* key : {"_sun_mangle", "_sunlight_mangle"}) {
    if (!world.value(key).empty())
      sun.direction = direction_of(world.vector(key).x, world.vector(key).y);
  }
  return sun;
}

}  // namespace

std::vector<Lamp> entity_lamps(Game game, std::span<const Entity> entities,
                               const lightmap::Lighting& lighting) {
  const std::vector<const Entity*> targets = find_targets(entities);
  const float gain = lighting.display.gain;
  std::vector<Lamp> lamps;
  // A lamp that takes light away has no positive brightness, and no counterpart.
  const auto add = [&](const Lamp& lamp) {
    const float sum = dot(lamp.color + lamp.direction, glm::vec3(1)) + lamp.brightness;
    if (lamp.brightness > 0 && std::isfinite(sum)) lamps.push_back(lamp);
  };
  if (game == Game::quake || game == Game::quake2) add(world_sun(entities.front()));
  bool has_environment = false;
  for (uint32_t index = 1; index < entities.size(); ++index) {
    const Entity& entity = entities[index];
    const std::string name = entity.classname();
    // These two stand for glowing textures, and for light that only models get.
    if (!name.starts_with("light") || is_one_of(name, "light_surface", "lightjunior")) continue;
    const float style = std::clamp<float>(entity.number("style"), 0, UINT16_MAX);
    if (lighting.styles_off.contains(static_cast<int>(style))) continue;
    // Mappers put one under each piece of sky, and all are the same sun.
    if (name == "light_environment" && std::exchange(has_environment, true)) continue;

    Light light{entity};
    Lamp lamp{.position = entity.origin, .color = display_hue(entity, "_color"), .entity = index};
    if (targets[index] != nullptr && targets[index]->origin != entity.origin) {
      light.aim = targets[index]->origin - entity.origin;
      lamp.direction = normalize(glm::dvec3(*light.aim));
    }
    if (game == Game::quake) read_quake_light(light, lamp);
    if (game == Game::goldsrc) read_goldsrc_light(light, gain, lamp);
    if (game == Game::quake2) read_quake2_light(light, gain, lamp);
    if (game == Game::quake3) read_quake3_light(light, gain, lamp);
    add(lamp);
  }
  return lamps;
}

}  // namespace kiln::bsp
