#include "kiln/formats/bsp/geometry.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "kiln/core/error.hpp"
#include "kiln/core/text.hpp"
#include "kiln/formats/bsp/families.hpp"
#include "kiln/formats/text/encodings.hpp"

namespace kiln::bsp {
namespace {

/// Compilers stop at a few hundred.
constexpr int64_t max_corners = 4096;
constexpr double max_mesh_elements = 1 << 26;

struct Entity {
  std::string_view classname;
  std::string_view model;
  std::string_view origin;
  std::string_view wad;
};

/// Blocks in braces, of quoted keys and values.
std::vector<Entity> parse_entities(std::string_view text) {
  std::vector<Entity> entities;
  std::optional<std::string> key;
  for (size_t at = 0; (at = text.find_first_of("{\"", at)) != std::string_view::npos; ++at) {
    if (text[at] == '{') {
      entities.emplace_back();
      key.reset();
      continue;
    }
    const size_t start = at + 1;
    at = text.find('"', start);
    if (at == std::string_view::npos || entities.empty()) break;
    const std::string_view word = text.substr(start, at - start);
    if (key == "classname") entities.back().classname = word;
    if (key == "model") entities.back().model = word;
    if (key == "origin") entities.back().origin = word;
    if (key == "wad") entities.back().wad = word;
    key = key ? std::nullopt : std::optional(fold_case(word));
  }
  return entities;
}

/// As engines read it: what is missing or no number is 0.
glm::vec3 parse_vector(std::string_view text) {
  glm::vec3 vector{};
  for (int axis = 0; axis < 3; ++axis) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t+"), text.size()));
    const char* end = std::from_chars(text.data(), text.data() + text.size(), vector[axis]).ptr;
    text.remove_prefix(end - text.data());
    if (!std::isfinite(vector[axis])) vector[axis] = 0;
  }
  return vector;
}

/// The n of "*n", or 0.
size_t model_number(std::string_view model) {
  size_t number = 0;
  if (model.starts_with('*'))
    std::from_chars(model.data() + 1, model.data() + model.size(), number);
  return number;
}

}  // namespace

std::optional<glm::ivec2> size_at(const ByteReader& record, size_t offset) {
  const glm::ivec2 size(record.at<int32_t>(offset), record.at<int32_t>(offset + 4));
  return size.x > 0 && size.y > 0 ? std::optional(size) : std::nullopt;
}

lightmap::Material material_of(std::string name, std::optional<glm::ivec2> size) {
  return {std::move(name), size ? std::nullopt : std::optional(unknown_texture_size)};
}

std::vector<std::string> listed_wads(Lumps& lumps) {
  const std::vector<Entity> entities = parse_entities(text_of(lumps.bytes("entities")));
  std::vector<std::string> names;
  for (const std::string_view path : split(entities.empty() ? "" : entities[0].wad, ';')) {
    if (!path.empty()) names.push_back(decode_name(path.substr(path.find_last_of("/\\") + 1)));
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

Placements::Placements(Lumps& lumps, size_t model_size, size_t range_offset, const Table& faces)
    : origins_(faces.size(), glm::vec3(0)) {
  const Table models = lumps.table("models", model_size);
  std::vector<bool> is_placed(models.size());
  for (const Entity& entity : parse_entities(text_of(lumps.bytes("entities")))) {
    const size_t number = model_number(entity.model);
    if (number == 0 || number >= models.size() || is_placed[number]) continue;
    is_placed[number] = true;
    const ByteReader model = models[static_cast<int64_t>(number)];
    const auto first = model.at<int32_t>(range_offset);
    const auto count = model.at<int32_t>(range_offset + 4);
    if (count == 0) continue;
    concerning(fmt::format("model {}", number), [&] { faces.require(first, count); });
    const bool is_trigger = entity.classname.starts_with("trigger_");
    std::fill_n(origins_.begin() + first, count,
                is_trigger ? std::nullopt : std::optional(parse_vector(entity.origin)));
  }
}

}  // namespace kiln::bsp
