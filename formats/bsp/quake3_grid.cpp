#include <glm/common.hpp>
#include <glm/vector_relational.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kiln/formats/bsp/quake3.hpp"

namespace kiln::bsp::quake3 {
namespace {

/// A point holds an ambient colour for each style, then a directed one for each, and ends with the
/// angles from +Z and about Z.
glm::vec3 direction_of(const ByteReader& point, size_t style_count) {
  const auto is_black = [&](size_t offset) { return std::ranges::max(point.view(offset, 3)) == 0; };
  if (is_black(0) && is_black(3 * style_count)) return {};
  constexpr float step = 2 * std::numbers::pi_v<float> / 256;
  const float down = step * static_cast<float>(point.at<uint8_t>(point.size() - 2));
  const float around = step * static_cast<float>(point.at<uint8_t>(point.size() - 1));
  return {std::cos(around) * std::sin(down), std::sin(around) * std::sin(down), std::cos(down)};
}

}  // namespace

std::optional<lightmap::LightGrid> read_light_grid(Lumps& lumps, const Dialect& dialect,
                                                   const Entity& world) {
  // Raven's maps store each distinct point once.
  const bool is_indexed = dialect.style_count > 1;
  const size_t point_size = is_indexed ? 30 : 8;
  const Table models = lumps.table("models", 40);
  const Table points = lumps.table("light grid", point_size);
  const Table indices = is_indexed ? lumps.table("light grid indices", 2) : Table();
  if (models.empty() || points.empty()) return std::nullopt;

  glm::vec3 cell = world.vector("gridsize");
  if (!all(greaterThan(cell, glm::vec3(0)))) cell = {64, 64, 128};
  const glm::dvec3 first = ceil(vec3_at(models[0], 0) / cell);
  const glm::dvec3 counts = glm::dvec3(floor(vec3_at(models[0], 12) / cell)) - first + 1.0;
  const int64_t count = std::ssize(is_indexed ? indices : points);
  const bool fits = all(greaterThan(counts, glm::dvec3(0))) &&
                    counts.x * counts.y * counts.z == static_cast<double>(count);
  if (!fits) return std::nullopt;

  lightmap::LightGrid grid{glm::vec3(first) * cell, cell, counts};
  grid.directions.reserve(count);
  for (int64_t i = 0; i < count; ++i) {
    grid.directions.push_back(
        direction_of(points[is_indexed ? indices[i].u16() : i], dialect.style_count));
  }
  return grid;
}

}  // namespace kiln::bsp::quake3
