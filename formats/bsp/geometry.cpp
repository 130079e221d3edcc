#include "kiln/formats/bsp/geometry.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/bsp/families.hpp"

namespace kiln::bsp {
namespace {

/// Compilers stop at a few hundred.
constexpr int64_t max_corners = 4096;
constexpr double max_mesh_elements = 1 << 26;

Table models_of(Lumps& lumps, Game game) {
  const bool has_hulls = game == Game::quake || game == Game::goldsrc;
  const size_t size = has_hulls ? 64 : 48;
  return lumps.table("models", game == Game::quake3 ? 40 : size);
}

}  // namespace

std::optional<glm::ivec2> size_at(const ByteReader& record, size_t offset) {
  const glm::ivec2 size(record.at<int32_t>(offset), record.at<int32_t>(offset + 4));
  return size.x > 0 && size.y > 0 ? std::optional(size) : std::nullopt;
}

lightmap::Material material_of(std::string name, std::optional<glm::ivec2> size,
                               lightmap::Rendering rendering) {
  return {std::move(name), size ? std::nullopt : std::optional(unknown_texture_size), rendering};
}

void read_entities(Lumps& lumps, Game game, LitMap& map) {
  const std::string_view text = text_of(lumps.bytes("entities"));
  map.entities = parse_entities(text);
  const std::string_view used = text.substr(0, text.find('\0'));
  if (const size_t last = used.find_last_of("{}");
      last == std::string_view::npos || used[last] == '{') {
    map.warnings.emplace_back("its list of entities is empty or cut short");
  }
  start_game(game, models_of(lumps, game), map.entities);
  map.lighting.styles_off = styles_off_at_start(map.entities);
}

std::vector<std::string> listed_wads(const Entity& world) {
  std::vector<std::string> names;
  for (const std::string_view path : split(world.value("wad"), ';')) {
    if (!path.empty()) names.emplace_back(path.substr(path.find_last_of("/\\") + 1));
  }
  return names;
}

Outlines::Outlines(Lumps& lumps, bool wide)
    : vertices_(lumps.table("vertices", 12)),
      edges_(lumps.table("edges", wide ? 8 : 4)),
      surface_edges_(lumps.table("surface edges", 4)),
      wide_(wide) {}

std::vector<glm::vec3> Outlines::corners(int64_t first_edge, int64_t count) const {
  surface_edges_.require(first_edge, count);
  if (count > max_corners) {
    fail(ErrorKind::limit, "it has {} edges; the most is {}", count, max_corners);
  }
  std::vector<glm::vec3> corners(count);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t signed_edge = surface_edges_[first_edge + i].i32();
    const ByteReader edge = edges_[std::abs(signed_edge)];
    const size_t end = signed_edge < 0 ? 1 : 0;
    const uint32_t vertex = wide_ ? edge.at<uint32_t>(4 * end) : edge.at<uint16_t>(2 * end);
    corners[i] = vec3_at(vertices_[vertex], 0);
  }
  return corners;
}

double polygon_elements(int64_t corners) {
  // A face with more has an error of its own to come.
  return corners < 3 || corners > max_corners ? 0 : static_cast<double>(2 * corners - 2);
}

void check_mesh_size(size_t face_count, const std::function<double(int face)>& elements_of) {
  double elements = 0;
  for_each_face(face_count, [&](int face) { elements += elements_of(face); });
  if (elements > max_mesh_elements) {
    fail(ErrorKind::limit, "the mesh would have {:.0f} vertices and triangles; the most is 2^26",
         elements);
  }
}

Projection::Projection(const ByteReader& record, size_t offset)
    : axes{vec3_at(record, offset), vec3_at(record, offset + 16)},
      offsets(record.at<float>(offset + 12), record.at<float>(offset + 28)) {}

glm::vec2 Projection::operator()(glm::dvec3 point) const {
  const auto along = [&](int i) {
    return point.x * axes[i].x + point.y * axes[i].y + point.z * axes[i].z + offsets[i];
  };
  return {along(0), along(1)};
}

Placements::Placements(Lumps& lumps, Game game, const Table& faces, LitMap& map)
    : entities_(map.entities), owners_(faces.size()) {
  const Table models = models_of(lumps, game);
  std::map<size_t, uint32_t> owner_of_model;
  size_t copies = 0;
  for (uint32_t index = 1; index < entities_.size(); ++index) {
    const size_t model = entities_[index].brush_model();
    if (model == 0 || model >= models.size()) continue;
    const auto [entry, is_first] = owner_of_model.try_emplace(model, index);
    if (is_first || entities_[index].is_hidden) continue;
    if (entities_[entry->second].is_hidden) {
      entry->second = index;
    } else {
      ++copies;
    }
  }
  if (copies > 0) {
    map.warnings.push_back(fmt::format(
        "{} of its entities show the model of another, which is drawn only once", copies));
  }

  std::vector<std::tuple<int64_t, int64_t, uint32_t>> ranges;
  for (const auto& [model, owner] : owner_of_model) {
    const ByteReader record = models[static_cast<int64_t>(model)];
    const size_t at = game == Game::quake3 ? 24 : record.size() - 8;
    const int64_t first = record.at<int32_t>(at);
    const int64_t count = record.at<int32_t>(at + 4);
    concerning(fmt::format("model {}", model), [&] { faces.require(first, count); });
    if (count > 0) ranges.emplace_back(first, first + count, owner);
  }
  // In order, so that each face is visited once even if models overlap.
  std::ranges::sort(ranges);
  int64_t face = 0;
  for (const auto& [first, end, owner] : ranges) {
    for (face = std::max(face, first); face < end; ++face) owners_[face] = owner;
  }
}

void Placements::place(int face, lightmap::Surface surface, bool is_sky,
                       lightmap::MeshBuilder& mesh) const {
  surface.face = face;
  surface.entity = owners_[face];
  mesh.add(std::move(surface), entity_of(face).origin, entity_of(face).rotation, is_sky);
}

}  // namespace kiln::bsp
