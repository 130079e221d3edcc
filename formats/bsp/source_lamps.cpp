#include "kiln/formats/bsp/source_lamps.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/core/largest.hpp"
#include "kiln/scene/geometry.hpp"

namespace kiln::bsp {
namespace {

using LampKind = WorldLight::Kind;

constexpr size_t most_lamps = 1 << 15;

float dimming(glm::vec3 falloff, float distance) {
  return 1 / std::max(dot(falloff, {1, distance, distance * distance}), 1e-6F);
}

/// `shift` is what later versions have put between the direction and the rest.
WorldLight read_lamp(const ByteReader& record, size_t shift) {
  const auto number = [&](size_t offset) { return record.at<float>(offset + shift); };
  WorldLight lamp{.kind = static_cast<LampKind>(record.at<int32_t>(40 + shift)),
                  .position = vec3_at(record, 0),
                  .direction = scene::unit_or(vec3_at(record, 24), glm::vec3(0, 0, -1)),
                  .intensity = max(vec3_at(record, 12), 0.0F),
                  .radius = number(60),
                  .is_in_ambient_cubes = (record.at<uint32_t>(76 + shift) & 1) != 0};
  const glm::vec3 falloff = vec3_at(record, 64 + shift);
  if (lamp.kind != LampKind::surface && falloff != glm::vec3(0)) lamp.falloff = falloff;
  if (lamp.kind != LampKind::spot) return lamp;
  lamp.outer_cosine = std::clamp(number(52), 0.0F, 1.0F);
  lamp.inner_cosine = std::clamp(number(48), 0.0F, 1.0F);
  if (number(56) > 0) lamp.exponent = number(56);
  return lamp;
}

bool is_sound(const WorldLight& lamp) {
  using scene::length2;
  const float sum = length2(lamp.position) + length2(lamp.direction) + length2(lamp.intensity) +
                    length2(lamp.falloff) + lamp.inner_cosine + lamp.outer_cosine;
  return std::isfinite(sum) && lamp.intensity != glm::vec3(0);
}

}  // namespace

glm::vec3 WorldLight::way_from(glm::vec3 point) const {
  return kind == LampKind::sun ? -direction : scene::unit_or(position - point, -direction);
}

glm::vec3 WorldLight::light_at(glm::vec3 point) const {
  if (kind == LampKind::sun) return intensity;
  const float away = std::max(distance(position, point), 1.0F);
  if (radius > 0 && away > radius) return {};
  const glm::vec3 light = intensity * dimming(falloff, away);
  if (kind == LampKind::point) return light;
  const float cosine = dot(point - position, direction) / away;
  if (!(cosine > outer_cosine)) return {};
  if (kind == LampKind::surface || cosine >= inner_cosine) return light * cosine;
  return light * cosine *
         std::pow((cosine - outer_cosine) / (inner_cosine - outer_cosine), exponent);
}

lightmap::Lamp WorldLight::as_lamp() const {
  using Shape = lightmap::Lamp::Kind;
  constexpr float usual_distance = 100;  // At which the compiler makes all falloffs agree.
  constexpr float least_fade = 0.01F;    // In radians. glTF wants the inner cone to be smaller.
  const float strength = largest(intensity);
  lightmap::Lamp lamp{Shape::sun, position, direction, intensity / strength, strength};
  if (kind == LampKind::sun) return lamp;
  lamp.kind = kind == LampKind::point ? Shape::point : Shape::spot;
  lamp.brightness *= dimming(falloff, usual_distance) * usual_distance * usual_distance;
  if (kind == LampKind::point) return lamp;
  lamp.outer_angle = std::max(std::acos(outer_cosine), least_fade);
  lamp.inner_angle = std::min(std::acos(inner_cosine), lamp.outer_angle - least_fade);
  return lamp;
}

std::vector<WorldLight> read_world_lights(Lumps& lumps, lightmap::Set set,
                                          const std::set<int>& styles_off) {
  const bool is_hdr = set == lightmap::Set::hdr && lumps.has("HDR lamps");
  const std::string_view name = is_hdr ? "HDR lamps" : "lamps";
  const size_t shift = lumps.entry(name).version == 0 ? 0 : 12;
  const Table records = source::limited(lumps, name, 88 + shift, most_lamps);
  std::vector<WorldLight> lamps;
  for (int64_t i = 0; i < std::ssize(records); ++i) {
    const WorldLight lamp = read_lamp(records[i], shift);
    const bool is_direct = lamp.kind >= LampKind::surface && lamp.kind <= LampKind::sun;
    const bool is_on = !styles_off.contains(records[i].at<int32_t>(44 + shift));
    if (is_direct && is_on && is_sound(lamp)) lamps.push_back(lamp);
  }
  return lamps;
}

}  // namespace kiln::bsp
