#include "kiln/formats/bsp/prop_light.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::bsp {
namespace {

using glm::vec3;

constexpr size_t most_shadow_rays = 64;  // For one prop.
constexpr size_t most_local_lamps = 4;   // The engine adds the others to the ambient cube.

/// Bytes in the order B, G, R, A. A model with a normal map may have one colour for each of its
/// three directions.
vec3 vertex_light(ByteView colors) {
  static const std::array<float, 256> linear = [] {
    std::array<float, 256> table{};
    for (size_t i = 0; i < table.size(); ++i)
      table[i] = std::pow(static_cast<float>(i) * 2 / 255, 2.2F);
    return table;
  }();
  vec3 sum{};
  for (size_t at = 0; at < colors.size(); at += 4) {
    sum += vec3(linear[colors[at + 2]], linear[colors[at + 1]], linear[colors[at]]);
  }
  return sum * 4.0F / static_cast<float>(colors.size());
}

/// The sky's faces, and then the world's that cast shadows. Brush entities cast none.
std::vector<const lightmap::Surface*> obstacles_in(const Scenery& scenery,
                                                   const lightmap::Mesh& world) {
  std::vector<const lightmap::Surface*> surfaces;
  surfaces.reserve(world.sky.size() + world.surfaces.size());
  for (const lightmap::Surface& surface : world.sky) surfaces.push_back(&surface);
  for (const lightmap::Surface& surface : world.surfaces) {
    if (surface.entity != 0 || scenery.traits_of(surface.face).lets_light_through) continue;
    surfaces.push_back(&surface);
  }
  return surfaces;
}

vec3 in_map(const Prop& prop, vec3 point) {
  return prop.origin + prop.rotation * (prop.scale * point);
}

void add_to_cube(const WorldLight& lamp, vec3 point, AmbientCube& cube) {
  const vec3 way = lamp.way_from(point);
  for (int axis = 0; axis < 3; ++axis) {
    cube.sides[2 * axis + (way[axis] < 0 ? 1 : 0)] += lamp.light_at(point) * std::abs(way[axis]);
  }
}

}  // namespace

PropLight read_vhv(ByteView file, const studio::Model& model) {
  ByteReader reader(file, "the VHV file");
  const auto version = reader.at<uint32_t>(0);
  const auto checksum = reader.at<uint32_t>(4);
  const uint64_t vertex_size = reader.at<uint32_t>(12);
  if (version != 2 || (vertex_size != 4 && vertex_size != 12)) {
    fail(ErrorKind::unsupported, "Kiln does not know version {} of VHV, with {} bytes a vertex",
         version, vertex_size);
  }
  if (checksum != model.checksum) {
    fail(ErrorKind::invalid,
         "its VHV file is of another build: that has the checksum {:08x}, and the MDL {:08x}",
         checksum, model.checksum);
  }
  std::vector<ByteView> groups;  // Of the finest level.
  reader.seek(40);
  for (auto left = reader.at<uint32_t>(20); left > 0; --left) {
    const ByteReader mesh(reader.take(28), "a mesh");
    if (mesh.at<uint32_t>(0) != 0) continue;
    groups.push_back(reader.view(mesh.at<uint32_t>(8), mesh.at<uint32_t>(4) * vertex_size));
  }
  PropLight light;
  for (const studio::Part& part : model.parts) {
    if (part.group >= groups.size() ||
        groups[part.group].size() != part.vertices.size() * vertex_size) {
      fail(ErrorKind::invalid, "its VHV file has other meshes than the model");
    }
    std::vector<vec3>& colors = light.emplace_back(part.vertices.size());
    for (size_t i = 0; i < colors.size(); ++i) {
      colors[i] = vertex_light(groups[part.group].subspan(i * vertex_size, vertex_size));
    }
  }
  return light;
}

PropLighter::PropLighter(const Scenery& scenery, const lightmap::Mesh& world)
    : scenery_(scenery), obstacles_(obstacles_in(scenery, world)), sky_faces_(world.sky.size()) {}

/// In a wall there is no light, so then a point of the prop that sticks out stands in.
vec3 PropLighter::lighting_origin(const Prop& prop, const studio::Model& model) const {
  const auto is_open = [&](vec3 point) {
    const std::optional<size_t> leaf = scenery_.tree.leaf_at(point);
    return !leaf || !scenery_.tree.leaves()[*leaf].is_solid;
  };
  const vec3 own = prop.lighting_origin.value_or(in_map(prop, model.lighting_origin));
  if (is_open(own)) return own;
  for (const studio::Part& part : model.parts) {
    for (const studio::Vertex& vertex : part.vertices) {
      const vec3 point = in_map(prop, vertex.position + vertex.normal);
      if (is_open(point)) return point;
    }
  }
  return own;
}

bool PropLighter::reaches(const WorldLight& lamp, vec3 point) const {
  constexpr float past_any_map = 1 << 17;
  const vec3 way = lamp.way_from(point);
  // A lamp may lie in the very plane of a face.
  if (lamp.kind != WorldLight::Kind::sun)
    return !obstacles_.first_front(point, lamp.position - way);
  const auto hit = obstacles_.first_front(point, point + way * past_any_map);
  return !hit || hit->surface < sky_faces_;
}

std::vector<const WorldLight*> PropLighter::lamps_at(vec3 point) const {
  constexpr float too_faint = 2e-4F;
  std::vector<std::pair<float, const WorldLight*>> ranked;
  for (const WorldLight& lamp : scenery_.world_lights) {
    const float strength = lamp.is_in_ambient_cubes ? 0 : dot(lamp.light_at(point), vec3(1));
    if (strength > too_faint) ranked.emplace_back(-strength, &lamp);
  }
  const size_t count = std::min(ranked.size(), most_shadow_rays);
  std::ranges::partial_sort(ranked, ranked.begin() + static_cast<ptrdiff_t>(count));
  std::vector<const WorldLight*> lamps;
  for (size_t i = 0; i < count; ++i) {
    if (reaches(*ranked[i].second, point)) lamps.push_back(ranked[i].second);
  }
  return lamps;
}

PropLight PropLighter::light(const Prop& prop, const studio::Model& model, ByteView vhv,
                             Warnings& warnings) const {
  try {
    if (!vhv.empty()) return read_vhv(vhv, model);
  } catch (const Error& error) {
    warnings.push_back(
        fmt::format("{} is lit by ambient cubes and lamps: {}", prop.model, error.what()));
  }
  const vec3 origin = lighting_origin(prop, model);
  const std::optional<size_t> leaf = scenery_.tree.leaf_at(origin);
  AmbientCube cube = leaf ? scenery_.ambient.at(*leaf, origin) : AmbientCube();
  std::vector<const WorldLight*> lamps = lamps_at(origin);
  for (; lamps.size() > most_local_lamps; lamps.pop_back())
    add_to_cube(*lamps.back(), origin, cube);

  PropLight light;
  for (const studio::Part& part : model.parts) {
    std::vector<vec3>& colors = light.emplace_back(part.vertices.size(), vec3(1));
    for (size_t i = 0; i < colors.size() && scenery_.is_lit; ++i) {
      const vec3 point = in_map(prop, part.vertices[i].position);
      const vec3 normal =
          scene::unit_or(prop.rotation * (part.vertices[i].normal / prop.scale), {});
      vec3 sum = cube.light_on(normal);
      for (const WorldLight* lamp : lamps) {
        sum += lamp->light_at(point) * std::max(dot(normal, lamp->way_from(point)), 0.0F);
      }
      colors[i] = std::isfinite(sum.x + sum.y + sum.z) ? sum : vec3(0);
    }
  }
  return light;
}

}  // namespace kiln::bsp
