#include "kiln/ibl/sphere.hpp"

#include <array>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <numbers>

namespace kiln {

using std::numbers::pi;

glm::dmat3 turn_about_y(double degrees) {
  const double cosine = std::cos(degrees * pi / 180);
  const double sine = std::sin(degrees * pi / 180);
  return {{cosine, 0, -sine}, {0, 1, 0}, {sine, 0, cosine}};
}

glm::dmat3 cube_face_axes(int face) {
  static constexpr std::array<glm::dmat3, 6> axes{{
      {{0, 0, -1}, {0, -1, 0}, {1, 0, 0}},
      {{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}},
      {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}},
      {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
      {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}},
      {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}},
  }};
  return axes[face];
}

SphereGrid SphereGrid::of(Projection projection, int size, const glm::dmat3& frame) {
  return {projection, projection == Projection::cube ? size : 2 * size, size, frame};
}

SphereGrid SphereGrid::mip(int level) const {
  return {projection, mip_size(width, level), mip_size(height, level), frame};
}

double SphereGrid::texel_angle() const { return (is_cube() ? 2 : pi) / height; }

double SphereGrid::solid_angle(int x, int y) const {
  if (!is_cube()) {
    return (std::cos(pi * y / height) - std::cos(pi * (y + 1) / height)) * 2 * pi / width;
  }
  const auto from_centre = [&](int column, int row) {
    const double s = 2.0 * column / width - 1;
    const double t = 2.0 * row / height - 1;
    return std::atan(s * t / std::sqrt(1 + s * s + t * t));
  };
  return from_centre(x + 1, y + 1) - from_centre(x, y + 1) - from_centre(x + 1, y) +
         from_centre(x, y);
}

glm::dvec3 SphereGrid::direction(const FacePoint& point) const {
  const double s = 2 * point.x / width - 1;
  const double t = 2 * point.y / height - 1;
  if (is_cube()) return frame * (cube_face_axes(point.face) * glm::normalize(glm::dvec3(s, t, 1)));
  const double ring = std::cos(t * pi / 2);
  const double up = -std::sin(t * pi / 2);
  return frame * glm::dvec3(ring * std::cos(s * pi), up, ring * std::sin(s * pi));
}

FacePoint SphereGrid::locate(const glm::dvec3& direction) const {
  const glm::dvec3 own = direction * frame;
  if (!is_cube()) {
    return {0, (0.5 + std::atan2(own.z, own.x) / (2 * pi)) * width,
            std::atan2(std::hypot(own.x, own.z), own.y) / pi * height};
  }
  const glm::dvec3 size = glm::abs(own);
  const int across = size.x >= size.z ? 0 : 2;
  const int axis = size.y > size[across] ? 1 : across;
  const int face = 2 * axis + (own[axis] < 0 ? 1 : 0);
  const glm::dvec3 seen = own * cube_face_axes(face);
  return {face, (seen.x / seen.z + 1) * width / 2, (seen.y / seen.z + 1) * height / 2};
}

Texel SphereGrid::wrapped(const Texel& at) const {
  if (at.x >= 0 && at.x < width && at.y >= 0 && at.y < height) return at;
  const FacePoint point = locate(centre(at));
  return {point.face, std::min(static_cast<int>(point.x), width - 1),
          std::min(static_cast<int>(point.y), height - 1)};
}

Environment Environment::black(const SphereGrid& grid) {
  Environment environment{grid};
  for (int face = 0; face < grid.face_count(); ++face) {
    environment.faces.emplace_back(grid.width, grid.height, radiance_layout);
  }
  return environment;
}

glm::vec3 Environment::sample(const glm::dvec3& direction) const {
  const FacePoint point = grid.locate(direction);
  const auto left = static_cast<int>(std::floor(point.x - 0.5));
  const auto top = static_cast<int>(std::floor(point.y - 0.5));
  const auto along = [&](int y) {
    return glm::mix((*this)[grid.wrapped({point.face, left, y})],
                    (*this)[grid.wrapped({point.face, left + 1, y})], point.x - 0.5 - left);
  };
  return glm::mix(along(top), along(top + 1), point.y - 0.5 - top);
}

std::vector<Texel> texels_outside(const Environment& environment, float limit) {
  const SphereGrid& grid = environment.grid;
  // Without branches, a whole row is tested in vectors.
  const auto any_outside = [&](const Texel& first, int count) {
    const auto* values = environment.faces[first.face].texel<float>(first.x, first.y);
    int inside = 0;
    for (int i = 0; i < 3 * count; ++i) inside += int{values[i] >= 0} & int{values[i] <= limit};
    return inside < 3 * count;
  };
  std::vector<Texel> texels;
  for (int face = 0; face < grid.face_count(); ++face) {
    for (int y = 0; y < grid.height; ++y) {
      if (!any_outside({face, 0, y}, grid.width)) continue;
      for (int x = 0; x < grid.width; ++x) {
        if (any_outside({face, x, y}, 1)) texels.push_back({face, x, y});
      }
    }
  }
  return texels;
}

}  // namespace kiln
