#include "kiln/mesh/triangulation.hpp"

#include <cmath>

namespace kiln::mesh {

Triangulation::Triangulation(const Points& points, std::vector<Triangle> of_points)
    : triangles(std::move(of_points)), vertices(points.size(), none) {
  uint32_t count = 0;
  for (Triangle& triangle : triangles) {
    for (uint32_t& corner : triangle) {
      uint32_t& vertex = vertices[corner];
      const bool is_new = vertex == none;
      corner = vertex = std::min(vertex, count);
      count += is_new ? 1 : 0;
    }
  }
  positions.resize(count);
  for (size_t point = 0; point < vertices.size(); ++point) {
    if (vertices[point] != none) bounds.add(positions[vertices[point]] = points.position(point));
  }
  scale = unit_scale(bounds.diagonal());
  bounds = {bounds.low * scale, bounds.high * scale};
  for (vec3& position : positions) position *= scale;
}

float unit_scale(float length) {
  return length > 0 ? std::ldexp(1.0F, -std::clamp(std::ilogb(length), -100, 100)) : 1;
}

}  // namespace kiln::mesh
