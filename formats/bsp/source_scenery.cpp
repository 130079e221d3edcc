#include "kiln/formats/bsp/source_scenery.hpp"

#include <algorithm>

#include "kiln/core/text.hpp"
#include "kiln/formats/bsp/geometry.hpp"
#include "kiln/formats/bsp/source.hpp"

namespace kiln::bsp {
namespace {

using lightmap::Set;

constexpr size_t most_cubemaps = 1 << 12;

std::vector<Cubemap> read_cubemaps(Lumps& lumps, Set set) {
  const Table records = source::limited(lumps, "cubemaps", 16, most_cubemaps);
  std::vector<Cubemap> cubemaps;
  for (int64_t i = 0; i < std::ssize(records); ++i) {
    const ByteReader record = records[i];
    const glm::ivec3 at(record.at<int32_t>(0), record.at<int32_t>(4), record.at<int32_t>(8));
    const std::string stem = fmt::format("c{}_{}_{}", at.x, at.y, at.z);
    std::vector names{stem + ".hdr.vtf", stem + ".vtf"};
    if (set == Set::ldr) std::swap(names[0], names[1]);
    cubemaps.push_back({at, std::move(names)});
  }
  return cubemaps;
}

/// Empty in a wall.
std::optional<int> area_at(const LeafTree& tree, glm::vec3 point) {
  const std::optional<size_t> leaf = tree.leaf_at(point);
  if (!leaf || tree.leaves()[*leaf].is_solid) return std::nullopt;
  return tree.leaves()[*leaf].area;
}

std::optional<SkyCamera> find_sky_camera(std::span<const Entity> entities, const LeafTree& tree,
                                         Warnings& warnings) {
  const auto entity = std::ranges::find(entities, "sky_camera", &Entity::classname);
  if (entity == entities.end()) return std::nullopt;
  const std::optional<int> area = area_at(tree, entity->origin);
  const auto starts_there = [&](const Entity& each) {
    return each.eye_height &&
           area_at(tree, each.origin + glm::vec3(0, 0, *each.eye_height)) == area;
  };
  if (!area || std::ranges::any_of(entities, starts_there)) {
    warnings.emplace_back(
        "its sky_camera has no room of its own, so the 3D sky stays where it was built");
    return std::nullopt;
  }
  SkyCamera camera{entity->origin, std::clamp(entity->number("scale", 16), 1.0F, 65536.0F), *area};
  for (const Leaf& leaf : tree.leaves()) {
    if (leaf.is_solid || leaf.area != camera.area) continue;
    camera.room.add(leaf.box.low);
    camera.room.add(leaf.box.high);
  }
  return camera;
}

/// A point just in front of a polygon whose corners run clockwise.
glm::vec3 point_before(std::span<const glm::vec3> corners) {
  glm::vec3 sum{};
  glm::vec3 normal{};
  for (size_t i = 0; i < corners.size(); ++i) {
    sum += corners[i];
    if (i >= 2)
      normal += scene::area_normal(scene::Corners{corners[0], corners[i], corners[i - 1]});
  }
  return sum / static_cast<float>(corners.size()) + scene::unit_or(normal, {}) / 2.0F;
}

/// The leaves' own lists of faces would leave out the displacements.
std::vector<FaceTraits> read_traits(source::OpenMap& map, std::optional<Set> set,
                                    const Scenery& scenery) {
  constexpr uint32_t water_or_translucent = 0x8 | 0x10;
  constexpr int most_corners = 64;
  const source::FaceLump lump = source::read_faces(map, set);
  const Outlines outlines(map.lumps, lump.is_wide);
  std::vector<FaceTraits> traits;
  for (const source::Face& face : lump.faces) {
    const auto count = std::min<int64_t>(face.edge_count, most_corners);
    const bool may_be_in_sky = scenery.sky_camera && count >= 3;
    traits.push_back(
        {may_be_in_sky && scenery.in_3d_sky(point_before(outlines.corners(face.first_edge, count))),
         (face.flags & water_or_translucent) != 0});
  }
  return traits;
}

}  // namespace

bool Scenery::in_3d_sky(glm::vec3 point) const {
  if (!sky_camera) return false;
  // Props and terrain are often sunk into the room's floor.
  constexpr float margin = 64;
  const std::optional<int> area = area_at(tree, point);
  return area ? *area == sky_camera->area : sky_camera->room.distance2(point) <= margin * margin;
}

FaceTraits Scenery::traits_of(int face) const {
  return face >= 0 && face < std::ssize(faces) ? faces[face] : FaceTraits();
}

Scenery read_scenery(ByteView file, std::optional<Set> set) {
  source::OpenMap map = source::open_map(file);
  Lumps& lumps = map.lumps;
  if (!set && lumps.has("HDR lighting")) set = Set::hdr;
  if (!set && lumps.has("lighting")) set = Set::ldr;
  const Set chosen = set.value_or(Set::ldr);
  LitMap start;
  read_entities(lumps, Game::source, start);

  Scenery scenery{.decals = find_decals(start.entities), .is_lit = set.has_value()};
  const auto read = [&](std::string_view what, const std::function<void()>& part) {
    try {
      part();
    } catch (const Error& error) {
      scenery.warnings.push_back(fmt::format("its {} are left out: {}", what, error.what()));
    }
  };
  read("static props", [&] { scenery.props = read_static_props(file, map, chosen); });
  std::ranges::move(entity_props(start.entities), std::back_inserter(scenery.props));
  read("detail props", [&] {
    if (const size_t count = count_detail_props(file, map); count > 0) {
      fail(ErrorKind::unsupported, "Kiln does not draw these {} tufts of grass and the like",
           count);
    }
  });
  read("overlays", [&] { scenery.overlays = read_overlays(lumps); });
  if (lumps.has("water overlays"))
    scenery.warnings.emplace_back("its overlays on water are left out");
  read("cubemaps", [&] { scenery.cubemaps = read_cubemaps(lumps, chosen); });
  read("leaves", [&] { scenery.tree = LeafTree(lumps); });
  read("ambient cubes", [&] { scenery.ambient = AmbientLight(lumps, chosen, scenery.tree); });
  read("lamps",
       [&] { scenery.world_lights = read_world_lights(lumps, chosen, start.lighting.styles_off); });
  scenery.sky_camera = find_sky_camera(start.entities, scenery.tree, scenery.warnings);
  scenery.faces = read_traits(map, set, scenery);
  for (const WorldLight& lamp : scenery.world_lights) {
    if (lamp.kind != WorldLight::Kind::sun && scenery.in_3d_sky(lamp.position)) continue;
    scenery.lamps.push_back(lamp.as_lamp());
  }
  return scenery;
}

}  // namespace kiln::bsp
