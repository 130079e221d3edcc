#include "kiln/lightmap/light_grid.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/core/error.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/scene/geometry.hpp"

namespace kiln::lightmap {
namespace {

using glm::vec2;
using glm::vec3;

/// In map units. The grid's points behind a surface are in its wall, or in another room.
constexpr float lift = 8;
/// In luxels: a bilinear sample reads no centre that is further away.
constexpr float reach = 1.5F;
/// Triangles can lie over each other on a page, so the size of a file does not bound the work.
constexpr int64_t max_visits = int64_t{1} << 28;

/// A triangle on its page, where luxels have their centres at whole numbers.
struct Footprint {
  std::array<const Vertex*, 3> vertices{};
  scene::Corners corners{};
  glm::ivec2 first{};  ///< Of the luxels in reach.
  glm::ivec2 end{};

  Footprint(const Surface& surface, const Triangle& triangle, vec2 page_size) {
    scene::Box box;
    for (int i = 0; i < 3; ++i) {
      vertices[i] = &surface.vertices[triangle[i]];
      corners[i] = vec3(clamp(vertices[i]->lightmap, 0.0F, 1.0F) * page_size - 0.5F, 0);
      box.add(corners[i]);
    }
    first = max(ceil(vec2(box.low) - reach), vec2(0));
    end = min(floor(vec2(box.high) + reach) + 1.0F, page_size);
  }

  vec3 blend(vec3 Vertex::* member, vec3 shares) const {
    return vertices[0]->*member * shares.x + vertices[1]->*member * shares.y +
           vertices[2]->*member * shares.z;
  }
};

vec3 guess_at(const LightGrid& grid, vec3 position, vec3 normal) {
  const vec3 to_light = grid.direction_at(position + normal * lift);
  return normalize(normal + std::max(dot(normal, to_light), 0.0F) * to_light);
}

/// Each luxel takes the nearest point of the nearest triangle.
Image draw_directions(std::span<const Footprint> footprints, const LightGrid& grid, int width,
                      int height) {
  Image image(width, height, layout_for(Encoding::direction, Channels::rgb));
  std::vector<float> distances(image.texel_count(), reach * reach);
  for (const Footprint& footprint : footprints) {
    for (int y = footprint.first.y; y < footprint.end.y; ++y) {
      for (int x = footprint.first.x; x < footprint.end.x; ++x) {
        float& nearest = distances[static_cast<size_t>(y) * width + x];
        if (nearest == 0) continue;
        const auto [distance2, shares] = scene::foot_on(footprint.corners, vec3(x, y, 0));
        if (!(distance2 < nearest)) continue;
        nearest = distance2;
        const vec3 normal = scene::unit_or(footprint.blend(&Vertex::normal, shares), vec3(0, 0, 1));
        const vec3 direction = guess_at(grid, footprint.blend(&Vertex::position, shares), normal);
        for (int c = 0; c < 3; ++c) image.texel(x, y)[c] = std::lrint((direction[c] + 1) * 127.5F);
      }
    }
  }
  return image;
}

}  // namespace

vec3 LightGrid::direction_at(vec3 point) const {
  vec3 place = (point - origin) / cell;
  // Written so that NaN becomes 0.
  for (int axis = 0; axis < 3; ++axis) {
    place[axis] = place[axis] > 0 ? std::min(place[axis], static_cast<float>(counts[axis] - 1)) : 0;
  }
  const glm::ivec3 low = place;
  const vec3 share = place - vec3(low);
  vec3 sum(0);
  for (int corner = 0; corner < 8; ++corner) {
    const glm::ivec3 step(corner & 1, (corner >> 1) & 1, corner >> 2);
    const glm::ivec3 at = min(low + step, counts - 1);
    const vec3 weights = mix(1.0F - share, share, vec3(step));
    sum += directions[at.x + counts.x * (at.y + static_cast<size_t>(counts.y) * at.z)] *
           (weights.x * weights.y * weights.z);
  }
  return scene::unit_or(sum, vec3(0));
}

bool has_directions(const Page& page) {
  return std::ranges::count(page.layers, Encoding::direction, &PageLayer::encoding) > 0;
}

void guess_directions(const Mesh& mesh, const LightGrid& grid, std::span<Page> pages) {
  std::vector<std::vector<Footprint>> footprints(pages.size());
  int64_t visits = 0;
  for (const Surface& surface : mesh.surfaces) {
    if (!surface.page || has_directions(pages[*surface.page])) continue;
    const vec2 size(pages[*surface.page].width(), pages[*surface.page].height());
    for (const Triangle& triangle : surface.triangles) {
      const Footprint& added = footprints[*surface.page].emplace_back(surface, triangle, size);
      visits += int64_t{added.end.x - added.first.x} * (added.end.y - added.first.y);
    }
  }
  if (visits > max_visits) {
    fail(ErrorKind::limit, "its triangles span over 2^28 luxels, too many to guess directions for");
  }
  parallel_for(pages.size(), [&](size_t index) {
    Page& page = pages[index];
    if (has_directions(page)) return;
    page.layers.push_back({"direction", Encoding::direction,
                           draw_directions(footprints[index], grid, page.width(), page.height())});
  });
}

}  // namespace kiln::lightmap
