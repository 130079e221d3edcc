#include "kiln/lightmap/mesh.hpp"

#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::lightmap {
namespace {

/// Points to the front, and is as long as twice the area.
glm::dvec3 area_vector(std::span<const Vertex> vertices, const Triangle& triangle) {
  const glm::dvec3 first = vertices[triangle[0]].position;
  return cross(glm::dvec3(vertices[triangle[1]].position) - first,
               glm::dvec3(vertices[triangle[2]].position) - first);
}

/// Cuts the ears off a convex polygon whose corners run counter-clockwise.
class EarClipper {
 public:
  explicit EarClipper(std::span<const Vertex> corners)
      : corners_(corners), next_(corners.size()), left_(corners.size()) {
    for (uint32_t i = 0; i < left_; ++i) next_[i] = (i + 1) % left_;
    glm::dvec3 sum{};
    for (uint32_t i = 2; i < left_; ++i) sum += area_vector(corners, {0, i - 1, i});
    area_ = length(sum);
    normal_ = sum / area_;
  }

  glm::vec3 normal() const { return normal_; }

  /// Goes on while there is an ear that is thicker than `least`, and leaves as much behind.
  void clip(double least, std::vector<Triangle>& triangles) {
    for (size_t misses = 0; left_ >= 3 && misses < left_;) {
      const Triangle ear{at_, next_[at_], next_[next_[at_]]};
      const double area = dot(area_vector(corners_, ear), normal_);
      const double least_area =
          least * distance(corners_[ear[0]].position, corners_[ear[2]].position);
      if (area > least_area && (left_ == 3 || area_ - area > least_area)) {
        triangles.push_back(ear);
        next_[at_] = ear[2];
        area_ -= area;
        --left_;
        misses = 0;
      } else {
        at_ = next_[at_];
        ++misses;
      }
    }
  }

 private:
  std::span<const Vertex> corners_;
  std::vector<uint32_t> next_;
  size_t left_;
  uint32_t at_ = 0;
  double area_ = 0;  ///< Twice that of what is left.
  glm::dvec3 normal_{};
};

/// Point `step` of a chain of quadratic Bezier curves, whose controls lie `stride` apart.
Vertex on_curve(const Vertex* controls, ptrdiff_t stride, int step, int steps) {
  const Vertex* piece = controls + step / steps * 2 * stride;
  if (step % steps == 0) return *piece;
  const float t = static_cast<float>(step % steps) / static_cast<float>(steps);
  return mix(mix(piece[0], piece[stride], t), mix(piece[stride], piece[2 * stride], t), t);
}

/// Diagonals alternate, as on Source's displacements.
std::vector<Triangle> grid_triangles(uint32_t columns, uint32_t rows) {
  std::vector<Triangle> triangles;
  for (uint32_t row = 0; row + 1 < rows; ++row) {
    for (uint32_t column = 0; column + 1 < columns; ++column) {
      const uint32_t here = row * columns + column;
      const uint32_t next = here + columns;
      if ((row + column) % 2 == 0) {
        triangles.insert(triangles.end(), {{here, here + 1, next + 1}, {here, next + 1, next}});
      } else {
        triangles.insert(triangles.end(), {{here, here + 1, next}, {here + 1, next + 1, next}});
      }
    }
  }
  return triangles;
}

template <class Vector>
bool is_finite(const Vector& vector) {
  return std::all_of(&vector.x, &vector.x + Vector::length(),
                     [](auto value) { return std::isfinite(value); });
}

/// Returns how many vertices held something that is not finite.
size_t mend_coordinates(std::span<Vertex> vertices) {
  size_t mended = 0;
  for (Vertex& vertex : vertices) {
    if (is_finite(vertex.position) && is_finite(vertex.texture) && is_finite(vertex.lightmap)) {
      continue;
    }
    ++mended;
    for (float* value :
         {&vertex.texture.x, &vertex.texture.y, &vertex.lightmap.x, &vertex.lightmap.y}) {
      if (!std::isfinite(*value)) *value = 0;
    }
  }
  return mended;
}

bool has_direction(glm::dvec3 vector) { return is_finite(vector) && vector != glm::dvec3(0); }

void drop_unused_vertices(Surface& surface) {
  constexpr uint32_t unused = UINT32_MAX;
  std::vector<uint32_t> new_index(surface.vertices.size(), unused);
  std::vector<Vertex> used;
  used.reserve(surface.vertices.size());
  for (Triangle& triangle : surface.triangles) {
    for (uint32_t& index : triangle) {
      if (new_index[index] == unused) {
        new_index[index] = used.size();
        used.push_back(surface.vertices[index]);
      }
      index = new_index[index];
    }
  }
  surface.vertices = std::move(used);
}

void complete_normals(Surface& surface) {
  std::vector<glm::dvec3> sums(surface.vertices.size());
  for (const Triangle& triangle : surface.triangles) {
    const glm::dvec3 area = area_vector(surface.vertices, triangle);
    for (const uint32_t index : triangle) sums[index] += area;
  }
  for (size_t i = 0; i < sums.size(); ++i) {
    glm::vec3& normal = surface.vertices[i].normal;
    const glm::dvec3 direction = has_direction(normal) ? glm::dvec3(normal) : sums[i];
    normal = has_direction(direction) ? normalize(direction) : glm::dvec3(0, 0, 1);
  }
}

}  // namespace

Vertex mix(const Vertex& a, const Vertex& b, float t) {
  if (t == 0 || t == 1) return t == 0 ? a : b;
  const auto blend = [&](auto member) { return a.*member + (b.*member - a.*member) * t; };
  return {blend(&Vertex::position), blend(&Vertex::normal), blend(&Vertex::texture),
          blend(&Vertex::lightmap), blend(&Vertex::light),  blend(&Vertex::alpha)};
}

Surface polygon_surface(std::vector<Vertex> corners) {
  constexpr double weld_tolerance = 0.1;  // How far off its edge a compiler may put a corner.
  std::ranges::reverse(corners);
  Surface surface{std::move(corners)};
  EarClipper clipper(surface.vertices);
  clipper.clip(weld_tolerance, surface.triangles);
  clipper.clip(0, surface.triangles);
  for (Vertex& vertex : surface.vertices) vertex.normal = clipper.normal();
  return surface;
}

Surface displaced_surface(std::span<const Vertex, 4> corners, std::span<const glm::vec3> offsets) {
  const auto side = static_cast<uint32_t>(std::lround(std::sqrt(offsets.size())));
  const auto share = [&](uint32_t step) {
    return static_cast<float>(step) / static_cast<float>(side - 1);
  };
  Surface surface{.triangles = grid_triangles(side, side)};
  for (uint32_t row = 0; row < side; ++row) {
    const Vertex first = mix(corners[0], corners[1], share(row));
    const Vertex last = mix(corners[3], corners[2], share(row));
    for (uint32_t column = 0; column < side; ++column) {
      surface.vertices.push_back(mix(first, last, share(column)));
      surface.vertices.back().position += offsets[row * side + column];
    }
  }
  return surface;
}

Surface patch_surface(std::span<const Vertex> controls, int columns, int steps) {
  const int rows = static_cast<int>(controls.size()) / columns;
  const int width = columns / 2 * steps + 1;
  const int height = rows / 2 * steps + 1;
  Surface surface{.triangles = grid_triangles(width, height)};
  std::vector<Vertex> row(columns);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < columns; ++x) row[x] = on_curve(&controls[x], columns, y, steps);
    for (int x = 0; x < width; ++x) surface.vertices.push_back(on_curve(row.data(), 1, x, steps));
  }
  return surface;
}

size_t Mesh::triangle_count() const {
  size_t count = 0;
  for (const Surface& surface : surfaces) count += surface.triangles.size();
  return count;
}

int MeshBuilder::material(Material material) {
  const auto [entry, is_new] = material_indices_.try_emplace(
      {material.name, material.rendering}, static_cast<int>(mesh_.materials.size()));
  if (is_new) mesh_.materials.push_back(std::move(material));
  return entry->second;
}

void MeshBuilder::add(Surface surface, glm::vec3 origin, const glm::mat3& rotation, bool is_sky) {
  const bool is_turned = rotation != glm::mat3(1);
  for (Vertex& vertex : surface.vertices) {
    vertex.position = (is_turned ? rotation * vertex.position : vertex.position) + origin;
    if (is_turned) vertex.normal = rotation * vertex.normal;
  }
  mesh_.mended_vertices += mend_coordinates(surface.vertices);
  std::erase_if(surface.triangles, [&](const Triangle& triangle) {
    return !has_direction(area_vector(surface.vertices, triangle));
  });
  if (surface.triangles.empty()) return;
  drop_unused_vertices(surface);
  complete_normals(surface);
  (is_sky ? mesh_.sky : mesh_.surfaces).push_back(std::move(surface));
}

}  // namespace kiln::lightmap
