#include "kiln/tests/samples/map_parts.hpp"

#include <fmt/format.h>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <cmath>

namespace kiln::samples {

Record& Record::text(size_t offset, std::string_view text) {
  std::ranges::copy(text, &lump_[start_ + offset]);
  return *this;
}

Record& Record::styles(size_t offset, const std::vector<int>& styles) {
  for (size_t i = 0; i < 4; ++i) put<uint8_t>(offset + i, i < styles.size() ? styles[i] : 255);
  return *this;
}

void append(Bytes& bytes, ByteView more) { bytes.insert(bytes.end(), more.begin(), more.end()); }

LuxelGrid::LuxelGrid(const MapScene& scene, const MapFace& face, float spacing) {
  const glm::vec2 start(dot(face.corner, face.u), dot(face.corner, face.v));
  first = floor(start / spacing);
  size = glm::ivec2(ceil((start + face.size) / spacing)) - first + 1;
  const glm::vec3 corner = face.corner + (face.model == 1 ? scene.door_origin : glm::vec3(0));
  for (int i = 0; i < size.x * size.y; ++i) {
    const glm::vec2 along = glm::vec2(first + glm::ivec2(i % size.x, i / size.x)) * spacing - start;
    light.push_back(
        scene.light(corner + face.u * along.x + face.v * along.y, cross(face.u, face.v)));
  }
}

std::array<uint8_t, 3> display_bytes(glm::vec3 light) {
  const auto byte = [](float value) -> uint8_t {
    return std::lrint(255 * std::clamp(value, 0.0F, 1.0F));
  };
  return {byte(light.x), byte(light.y), byte(light.z)};
}

std::vector<glm::vec3> outline_of(const MapFace& face) {
  const glm::vec3 u = face.u * face.size.x;
  const glm::vec3 v = face.v * face.size.y;
  std::vector<glm::vec3> outline;
  for (int i = 0; i <= face.t_junctions; ++i) {
    outline.push_back(face.corner + v * (static_cast<float>(i) / (face.t_junctions + 1.0F)));
  }
  outline.insert(outline.end(), {face.corner + v, face.corner + u + v, face.corner + u});
  return outline;
}

size_t EdgeLumps::add(const std::vector<glm::vec3>& outline) const {
  const size_t edge_size = wide ? 8 : 4;
  const size_t first_vertex = vertices.size() / 12;
  const size_t first = surface_edges.size() / 4;
  for (size_t i = 0; i < outline.size(); ++i) {
    Record(vertices, 12, order).vector(0, outline[i]);
    std::array ends{first_vertex + i, first_vertex + (i + 1) % outline.size()};
    const bool is_backwards = i % 2 == 1;
    if (is_backwards) std::swap(ends[0], ends[1]);
    const auto edge = static_cast<int>(edges.size() / edge_size);
    Record(surface_edges, 4, order).put(0, is_backwards ? -edge : edge);
    if (wide) Record(edges, 8, order).put(0, ends[0], ends[1]);
    if (!wide) Record(edges, 4, order).put<uint16_t>(0, ends[0], ends[1]);
  }
  return first;
}

Bytes entity_lump(const MapScene& scene) {
  if (!scene.entities.empty()) return {scene.entities.begin(), scene.entities.end()};
  const glm::vec3 origin = scene.door_origin;
  const std::string text = fmt::format(R"({{
"classname" "worldspawn"
"message" "{{origin}}"
}}
{{
"origin" "{} {} {}"
"targetname" "model"
"model" "*1"
"classname" "func_door"
}}
{{
"classname" "trigger_once"
"model" "*2"
}}
)",
                                       origin.x, origin.y, origin.z);
  return {text.c_str(), text.c_str() + text.size() + 1};
}

Bytes model_lump(const MapScene& scene, size_t record_size, size_t range_offset,
                 std::endian order) {
  Bytes lump;
  int64_t first = 0;
  for (int model = 0; model < 3; ++model) {
    const int64_t count = std::ranges::count(scene.faces, model, &MapFace::model);
    Record(lump, record_size, order)
        .vector(0, scene.bounds[0])
        .vector(12, scene.bounds[1])
        .put(range_offset, first, count);
    first += count;
  }
  return lump;
}

}  // namespace kiln::samples
