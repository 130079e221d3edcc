#include "kiln/formats/bsp/map_decals.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/core/error.hpp"
#include "kiln/formats/bsp/source_lumps.hpp"
#include "kiln/formats/materials/material.hpp"
#include "kiln/scene/geometry.hpp"

namespace kiln::bsp {
namespace {

constexpr size_t most_overlays = 1 << 16;
constexpr size_t most_faces = 64;

lightmap::Overlay read_overlay(const ByteReader& record) {
  const auto count_and_order = record.at<uint16_t>(6);
  const size_t count = count_and_order & 0x3FFF;
  if (count > most_faces) fail(ErrorKind::invalid, "one lies on {} faces, of at most 64", count);
  const glm::vec2 u = vec2_at(record, 264);
  const glm::vec2 v = vec2_at(record, 272);
  if (!std::isfinite(dot(u, u) + dot(v, v))) {
    fail(ErrorKind::invalid, "the texture coordinates of one are not finite");
  }
  lightmap::Overlay overlay{.texture = {{{u[0], v[0]}, {u[0], v[1]}, {u[1], v[1]}, {u[1], v[0]}}},
                            .normal = scene::unit_or(vec3_at(record, 340), glm::vec3(0)),
                            .order = count_and_order >> 14};
  for (size_t i = 0; i < count; ++i) overlay.faces.push_back(record.at<int32_t>(8 + 4 * i));
  // The corners are flat, and their third coordinates hold the first axis and the second's sign.
  const auto corner = [&](size_t i) { return vec3_at(record, 280 + 12 * i); };
  const glm::vec3 across(corner(0).z, corner(1).z, corner(2).z);
  const glm::vec3 along = cross(overlay.normal, across) * (corner(3).z == 1 ? -1.0F : 1.0F);
  for (size_t i = 0; i < 4; ++i) {
    overlay.corners[i] = vec3_at(record, 328) + across * corner(i).x + along * corner(i).y;
  }
  return overlay;
}

}  // namespace

std::vector<lightmap::Decal> find_decals(std::span<const Entity> entities) {
  std::vector<lightmap::Decal> decals;
  for (const Entity& entity : entities) {
    // One with a name waits for a trigger.
    if (entity.classname() != "infodecal" || !entity.value("targetname").empty()) continue;
    const std::string name = materials::tidy_name(entity.value("texture"));
    const bool is_goldsrcs = name.starts_with('{');
    if (!name.empty()) decals.push_back({name, entity.origin, {}, is_goldsrcs});
  }
  return decals;
}

std::vector<lightmap::Overlay> read_overlays(Lumps& lumps) {
  const Table records = source::limited(lumps, "overlays", 352, most_overlays);
  const Table texinfos = lumps.table("texinfo", source::texinfo_size);
  const source::TextureData textures(lumps);
  std::vector<lightmap::Overlay> overlays;
  for (int64_t i = 0; i < std::ssize(records); ++i) {
    const auto texinfo = records[i].at<int16_t>(4);
    if (texinfo < 0) continue;
    overlays.push_back(read_overlay(records[i]));
    overlays.back().material = textures.name(texinfos[texinfo].at<int32_t>(68));
  }
  std::ranges::stable_sort(overlays, {}, &lightmap::Overlay::order);
  return overlays;
}

}  // namespace kiln::bsp
