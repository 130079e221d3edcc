#include "kiln/scene/mesh.hpp"

#include <glm/matrix.hpp>

namespace kiln::scene {

size_t Mesh::triangle_count() const {
  size_t count = 0;
  for (const Primitive& primitive : primitives) count += primitive.triangles.size();
  return count;
}

std::vector<Triangle> Mesh::triangles() const {
  std::vector<Triangle> all;
  all.reserve(triangle_count());
  for (const Primitive& primitive : primitives) {
    all.insert(all.end(), primitive.triangles.begin(), primitive.triangles.end());
  }
  return all;
}

void compact(Mesh& mesh) {
  std::vector<uint32_t> places(mesh.points.size(), none);
  uint32_t count = 0;
  for (Primitive& primitive : mesh.primitives) {
    for (Triangle& triangle : primitive.triangles) {
      for (uint32_t& point : triangle) {
        if (places[point] == none) places[point] = count++;
        point = places[point];
      }
    }
  }
  Points used(mesh.points.format(), count);
  for (size_t point = 0; point < places.size(); ++point) {
    if (places[point] != none) std::ranges::copy(mesh.points[point], used[places[point]].begin());
  }
  mesh.points = std::move(used);
  std::erase_if(mesh.primitives, [](const Primitive& each) { return each.triangles.empty(); });
}

void transform(Mesh& mesh, const mat4& matrix) {
  if (matrix == mat4(1)) return;
  transform(mesh.points, matrix);
  const glm::dmat4 back = inverse(glm::dmat4(matrix));
  for (Joint& joint : mesh.joints) joint.inverse_bind = glm::dmat4(joint.inverse_bind) * back;
  if (determinant(matrix) > 0) return;
  for (Primitive& primitive : mesh.primitives) {
    for (Triangle& triangle : primitive.triangles) std::swap(triangle[1], triangle[2]);
  }
}

}  // namespace kiln::scene
