#include "kiln/tests/samples/skies.hpp"

#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "kiln/core/convert.hpp"
#include "kiln/ibl/sphere.hpp"

namespace kiln::samples {
namespace {

template <class Radiance>
Image panorama(const SphereGrid& grid, Radiance radiance) {
  return generate_image(grid.width, grid.height, radiance_layout, [&](int y, Row row) {
    for (int x = 0; x < grid.width; ++x) {
      const glm::vec3 color = radiance(glm::vec3(grid.centre({0, x, y})));
      for (int c = 0; c < 3; ++c) row[c][x] = color[c];
    }
  });
}

}  // namespace

Image sunny_sky(int size) {
  const SphereGrid grid = SphereGrid::of(Projection::equirect, size / 2);
  const glm::vec3 sun = glm::normalize(glm::vec3(-0.55F, 0.6F, 0.58F));
  // The real one's, unless texels are larger.
  const auto radius = static_cast<float>(std::max(0.00465, 0.75 * grid.texel_angle()));
  return panorama(grid, [&](const glm::vec3& d) {
    if (glm::distance(d, sun) < radius) return glm::vec3(2.2F, 2, 1.7F) / (radius * radius);
    if (d.y > 0) return glm::mix(glm::vec3(0.9F, 0.95F, 1), {0.15F, 0.35F, 0.9F}, std::sqrt(d.y));
    const bool light_tile = std::sin(3 * d.x / d.y) * std::sin(3 * d.z / d.y) > 0;
    const glm::vec3 tile =
        light_tile ? glm::vec3(0.5F, 0.42F, 0.3F) : glm::vec3(0.1F, 0.14F, 0.06F);
    return glm::mix(glm::vec3(0.3F, 0.3F, 0.22F), tile, std::min(-4 * d.y, 1.0F));
  });
}

Image studio(int size) {
  return panorama(SphereGrid::of(Projection::equirect, size / 2), [](const glm::vec3& d) {
    if (std::max(std::abs(d.x - 0.1F), std::abs(d.z)) < 0.4F * d.y)
      return glm::vec3(1000, 950, 900);
    if (std::max(std::abs(d.y), std::abs(d.z - 0.3F)) < -0.25F * d.x)
      return glm::vec3(80, 200, 600);
    if (std::abs(d.x - 0.6F) < 0.03F && std::abs(d.y) < 0.5F * d.z) return glm::vec3(900, 300, 50);
    return glm::vec3(0.001F);
  });
}

}  // namespace kiln::samples
